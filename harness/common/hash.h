#pragma once

#include <sheaf/sheaf.h>

/* In lower-case hexadecimal; empty where it is not known. */
typedef struct Sha256 {
  char hex[65];
} Sha256;

Sha256 sha256_of_bytes(const void *bytes, size_t size);
bool sha256_of_file(const char *path, Sha256 *hash, sheaf_error *error);
