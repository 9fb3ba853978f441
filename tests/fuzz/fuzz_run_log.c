/* A sweep's folder, from its files to its figures. The input is a run log, and after a NUL the
 * folder's sweep.json. */
#include "common/files.h"
#include "common/text.h"
#include "compare/pairs.h"
#include "fuzz/fuzzing.h"
#include "report/sections.h"

#include <string.h>
#include <unistd.h>

static const char SEED[] =
    "{\"format\":1,\"status\":\"converged\",\"solver\":\"sheaf\",\"disturbed\":[\"hot\"],\n"
    "\"problem\":{\"name\":\"p\",\"content_sha256\":\"1\",\"preparation\":\"\",\"points\":2},\n"
    "\"options\":{\"loss\":\"huber\",\"loss_scale\":2,\"constant\":\"poses\"},\n"
    "\"environment\":{\"cpu\":\"c\",\"gpu\":\"g\",\"cores\":2,\"host\":\"h\",\"build\":\"b\"},\n"
    "\"initial_cost\":9,\"final_cost\":1,\"verified_cost\":1,\"cost_mismatch\":false,\n"
    "\"seconds\":{\"setup\":1e-3,\"solve\":0.5},\"phases\":[{\"name\":\"cg\",\"seconds\":0.1}],\n"
    "\"iterations\":[{\"cost\":9,\"seconds\":0},{\"cost\":1,\"seconds\":0.5,\"accepted\":true,\n"
    "\"linear_iterations\":3}],\"sample\":{\"configuration\":\"a\",\"settings\":{\"eta\":\"1\"}}}\0"
    "{\"format\":1,\"problems\":[\"p\",\"q\"],\"configurations\":[\"a\",\"b\"],\"repeats\":2,\n"
    "\"baseline\":\"b\"}";

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  save_bytes("corpus/log", SEED, strlen(SEED));
  save_bytes("corpus/folder", SEED, sizeof SEED - 1);
  require(make_folders("input/runs", NULL), "the folder can be made");
  return 0;
}

static void measure_and_judge(const Folder *folder) {
  Study study;
  study_build(&study, folder, 1);
  study_choose_baseline(&study, NULL, NULL);
  write_csv(stdout, &study);
  Gate gate = {.thresholds = {0.05, 0.25}};
  Pair *pairs = pair_folders(&study.pool, folder, folder, &gate.cell_count);
  for (size_t i = 0; i < gate.cell_count; i++) judge_pair(&study.pool, &gate, &pairs[i]);
  require(overall_verdict(pairs, gate.cell_count) != VERDICT_REGRESSION,
          "a sweep is no regression from itself");
  pool_free(&study.pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const size_t log_size = strnlen((const char *)data, size);
  save_bytes("input/runs/log.json", data, log_size);
  unlink("input/sweep.json");
  if (log_size < size) save_bytes("input/sweep.json", data + log_size + 1, size - log_size - 1);
  Folder folder;
  sheaf_error error;
  if (folder_load("input", &folder, &error))
    measure_and_judge(&folder);
  else
    require(text_starts_with(error.message, "input/"), "a refusal names the file");
  folder_free(&folder);
  return 0;
}
