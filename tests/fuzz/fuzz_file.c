/* BAL and Bundler files share a door, so their fuzzers differ only in the seeds. */
#include "formats/samples.h"
#include "fuzz/fuzzing.h"

#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
#ifdef FUZZ_BUNDLER
  save_bytes("corpus/seed", SAMPLE_BUNDLER, strlen(SAMPLE_BUNDLER));
#else
  save_bytes("corpus/seed", SAMPLE_BAL, strlen(SAMPLE_BAL));
  convert_seed("corpus/seed", "corpus/seed.gz", SHEAF_FORMAT_AUTO);
  convert_seed("corpus/seed", "corpus/seed.bz2", SHEAF_FORMAT_AUTO);
#endif
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  save_bytes("input", data, size);
  fuzz_problem("input");
  return 0;
}
