/* What the fuzzers share. Each runs in a folder of its own, which it may fill, and first writes its
 * seeds to corpus/ there. */
#pragma once

#include <sheaf/sheaf.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts unless `holds`, which libFuzzer reports as a finding. */
void require(bool holds, const char *what);

void save_bytes(const char *path, const void *bytes, size_t size);
void convert_seed(const char *from, const char *to, sheaf_format format);

/* A refusal must name the path. A problem must be valid, and survive writing and reading. */
void fuzz_problem(const char *path);
