/* An input is five counts and then the arrays. The checksums are put right, or no mutation would
 * get past them; that takes the cache's private layout. */
#include "datasets/cache.c" /* NOLINT(bugprone-suspicious-include) */
#include "formats/samples.h"
#include "fuzz/fuzzing.h"

enum {
  COUNTS_AT = offsetof(CacheHeader, poses),
  COUNTS_BYTES = offsetof(CacheHeader, source) - COUNTS_AT
};

static const char SOURCE[] = "source.txt";
static CacheHeader sound_header;
static char copy[PATH_MAX];

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  setenv("SHEAF_CACHE", "cache", 1);
  save_bytes(SOURCE, SAMPLE_BAL, strlen(SAMPLE_BAL));
  FileStamp stamp;
  Input input = {0};
  require(read_stamp(SOURCE, &stamp) && !sheaf_problem_read(SOURCE, &input.problem, NULL), SOURCE);
  cache_store(SOURCE, &stamp, &input);
  sheaf_problem_free(input.problem);

  size_t size;
  char *path = copy_path(SOURCE), *bytes = load_file(path, &size, NULL);
  require(bytes, "the copy was stored");
  snprintf(copy, sizeof copy, "%s", path);
  memcpy(&sound_header, bytes, sizeof sound_header);
  char *seed = bytes + sizeof sound_header - COUNTS_BYTES;
  memcpy(seed, bytes + COUNTS_AT, COUNTS_BYTES);
  save_bytes("corpus/seed", seed, bytes + size - seed);
  free(path);
  free(bytes);
  return 0;
}

/* Returns whether the counts describe exactly these bytes. */
static bool sign(CacheHeader *header, size_t size) {
  const int64_t counts[] = {header->poses, header->cameras, header->points, header->observations,
                            header->intrinsics_stride};
  for (int i = 0; i < 5; i++)
    if (counts[i] < 0 || counts[i] > 1 << 20) return false;
  sheaf_arrays arrays = {.pose_count = counts[0],
                         .camera_count = counts[1],
                         .point_count = counts[2],
                         .observation_count = counts[3],
                         .intrinsics_stride = counts[4]};
  Section sections[SECTION_COUNT];
  if (lay_out(&arrays, sections) != size) return false;
  const char *next = (const char *)(header + 1);
  for (int i = 0; i < SECTION_COUNT; next += sections[i++].bytes) *sections[i].array = next;
  header->content_sha256 = content_hash(&arrays);
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < COUNTS_BYTES) return -1;
  const size_t file_size = sizeof(CacheHeader) + size - COUNTS_BYTES;
  CacheHeader *header = malloc(file_size);
  require(header, "memory for the input");
  memcpy(header, &sound_header, sizeof *header);
  memcpy((char *)header + COUNTS_AT, data, COUNTS_BYTES);
  memcpy(header + 1, data + COUNTS_BYTES, size - COUNTS_BYTES);
  const bool consistent = sign(header, file_size);
  header->checksum = header_checksum(header);
  save_bytes(copy, header, file_size);
  free(header);

  Input input = {0};
  const bool loaded = cache_load(SOURCE, &sound_header.stamp, &input);
  require(loaded == (input.problem != NULL), "a problem comes with a success only");
  require(consistent || !loaded, "a copy whose counts disagree with its length is passed over");
  sheaf_problem_free(input.problem);
  return 0;
}
