/* For passes: copies of a loop for the usual cases. */
#pragma once

#include "model/view.h"
#include "scene/scene.h"

/* A GPU spends an instruction on each line that a loop skips. So in fp32 the usual cases, of one
 * distortion and no low parts, each get a copy of the loop that knows so. */
#if defined(__CUDACC__) && !REAL_IS_DOUBLE
enum { USUAL_CASES = GENERAL_LENS ? DISTORTION_COUNT : 1 };
#else
enum { USUAL_CASES = 0 };
#endif

/* USUAL_CASES for none of them. */
DEVICE int case_of(const Linearization *at) {
  if (!USUAL_CASES || at->point_lows) return USUAL_CASES;
  return GENERAL_LENS ? at->distortion : 0;
}

DEVICE Linearization in_case(Linearization at, int number) {
  if (number < USUAL_CASES) {
    at.point_lows = NULL;
    at.distortion = number;
  }
  return at;
}

/* Runs the statement in the copy for the case of `at`, with `known` and `own_case` defined. */
#define IN_OWN_CASE(at, statement)                                                                 \
  UNROLLED (own_case, USUAL_CASES + 1) {                                                           \
    const Linearization known = in_case(at, own_case);                                             \
    if (case_of(&(at)) == own_case) (statement);                                                   \
  }
