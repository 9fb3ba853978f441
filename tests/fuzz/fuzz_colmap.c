/* An input is a model's files in order, with a separator after each. */
#include "formats/samples.h"
#include "fuzz/fuzzing.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef FUZZ_TEXT
static const char ENDING[] = "txt";
static const sheaf_format FORMAT = SHEAF_FORMAT_COLMAP_TEXT;
#else
static const char ENDING[] = "bin";
static const sheaf_format FORMAT = SHEAF_FORMAT_COLMAP_BINARY;
#endif

static const char SEPARATOR[4] = {'~', '~', '~', '~'};

static const char *model_file(const char *folder, int file, const char *ending) {
  static char path[64];
  snprintf(path, sizeof path, "%s/%s.%s", folder, MODEL_FILE_STEMS[file], ending);
  return path;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  mkdir("sample", ACCESSPERMS);
  for (int i = 0; i < MODEL_FILES; i++)
    save_bytes(model_file("sample", i, "txt"), SAMPLE_MODEL[i], strlen(SAMPLE_MODEL[i]));
  convert_seed("sample", "input", FORMAT);
  char seed[4096];
  size_t size = 0;
  for (int i = 0; i < MODEL_FILES; i++) {
    FILE *file = fopen(model_file("input", i, ENDING), "rb");
    require(file, "the seed was written");
    size += fread(seed + size, 1, sizeof seed / MODEL_FILES - sizeof SEPARATOR, file);
    fclose(file);
    memcpy(seed + size, SEPARATOR, sizeof SEPARATOR);
    size += sizeof SEPARATOR;
  }
  save_bytes("corpus/seed", seed, size);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const uint8_t *end = data + size;
  for (int i = 0; i < MODEL_FILES; i++) {
    const uint8_t *stop = memmem(data, end - data, SEPARATOR, sizeof SEPARATOR);
    if (stop) {
      save_bytes(model_file("input", i, ENDING), data, stop - data);
      data = stop + sizeof SEPARATOR;
    } else {
      unlink(model_file("input", i, ENDING));
    }
  }
  fuzz_problem("input");
  return 0;
}
