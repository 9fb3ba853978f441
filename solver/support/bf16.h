/* bfloat16: the upper half of a float. */
#pragma once

#include "backend/declare.h"

#include <string.h>

typedef uint16_t Bf16;

/* To nearest, ties to even. */
PORTABLE Bf16 to_bf16(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  if ((bits & 0x7fffffff) > 0x7f800000) return 0x7fc0;
  return (Bf16)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

PORTABLE float from_bf16(Bf16 stored) {
  const uint32_t bits = (uint32_t)stored << 16;
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}
