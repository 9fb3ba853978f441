#include "sweep/slurm.h"

#include "common/files.h"
#include "common/hash.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/process.h"
#include "sweep/schedule.h"

#include <stdlib.h>
#include <string.h>

/* Within Slurm's default MaxArraySize. */
enum { MOST_DEFAULT_SHARDS = 1000 };

typedef struct Submission {
  const SlurmRequest *request;
  char *program, *folder; /* absolute */
  char *files;            /* DIR/slurm */
  int shards;
} Submission;

int slurm_shard_count(const SlurmRequest *request, const Plan *plan) {
  const size_t most = request->shards ? (size_t)request->shards : MOST_DEFAULT_SHARDS;
  return (int)(plan->problem_count < most ? plan->problem_count : most);
}

/* Such as "1-3,7", or NULL if the sweep is complete. */
static char *unfinished_shards(const Submission *submission, const Sweep *sweep, const Plan *plan) {
  int *shards = assign_shards(plan, submission->shards);
  bool *due = must_allocate((size_t)submission->shards + 2, sizeof *due);
  for (size_t i = 0; i < plan->problem_count; i++) {
    const Tally tally = tally_problem(sweep, plan, i);
    const size_t unusable = tally.samples[SAMPLE_FAILED] + tally.samples[SAMPLE_UNSUPPORTED];
    due[shards[i]] |= tally.samples[SAMPLE_MISSING] || (submission->request->retry && unusable);
  }
  char *list = NULL;
  for (int i = 1; i <= submission->shards; i++) {
    if (due[i] && !due[i - 1]) text_append(&list, "%s%d", list ? "," : "", i);
    if (due[i] && due[i - 1] && !due[i + 1]) text_append(&list, "-%d", i);
  }
  free(shards);
  free(due);
  return list;
}

/* The jobs get a copy of the plan, so that editing it changes none that still waits. */
static char *shard_script(const Submission *submission, const Plan *plan, sheaf_error *error) {
  const size_t size = strlen(plan->text);
  char *root = realpath(plan->root, NULL);
  TextList words = {0};
  text_list_add(&words, submission->program);
  text_list_add(&words, "sweep");
  text_list_format(&words, "%s/plan-%.8s.ini", submission->files,
                   sha256_of_bytes(plan->text, size).hex);
  const bool copied = save_file(words.items[2], plan->text, size, error);
  text_list_format(&words, "--root=%s", root ? root : plan->root);
  text_list_format(&words, "--out=%s", submission->folder);
  for (size_t i = 0; i < submission->request->forwarded.count; i++)
    text_list_add(&words, submission->request->forwarded.items[i]);
  char *command = shell_command(words.items);
  char *script =
      !copied
          ? NULL
          : text_format("#!/bin/sh\n"
                        "%s --shard \"$SLURM_ARRAY_TASK_ID/%d\"\n"
                        "status=$?\n"
                        "# A shard that failed, unless for bad input, is queued up to twice more.\n"
                        "# The pause lets a cancellation reach this script first.\n"
                        "if [ $status != 0 ] && [ $status != 2 ] && "
                        "[ \"${SLURM_RESTART_COUNT:-0}\" -lt 2 ]; then\n"
                        "  sleep 2 && scontrol requeue "
                        "\"${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID\"\n"
                        "fi\n"
                        "exit $status\n",
                        command, submission->shards);
  free(root);
  free(command);
  text_list_free(&words);
  return script;
}

static char *report_script(const Submission *submission) {
  char *command =
      shell_command((char *[]){submission->program, "report", submission->folder, NULL});
  char *script = text_format("#!/bin/sh\nexec %s\n", command);
  free(command);
  return script;
}

/* Slurm expands '%' in the path of a job's output, and expands nothing in a path with a backslash,
 * from which it then drops one of each two. */
static char *output_flag(const char *folder, const char *pattern) {
  const bool literal = strchr(folder, '\\');
  char *flag = text_copy("--output=");
  for (; *folder; folder++)
    text_append(&flag, *folder == (literal ? '\\' : '%') ? "%c%c" : "%c", *folder, *folder);
  text_append(&flag, "/%s.log", literal ? "jobs" : pattern);
  return flag;
}

static TextList sbatch_command(const Submission *submission, const char *job, const char *pattern) {
  TextList words = {0};
  char *output = output_flag(submission->files, pattern);
  const char *const fixed[] = {"sbatch", "--parsable", "--nodes=1", "--open-mode=append", output};
  for (size_t i = 0; i < COUNT_OF(fixed); i++) text_list_add(&words, fixed[i]);
  free(output);
  text_list_format(&words, "--job-name=sheaf-%s", job);
  if (submission->request->partition)
    text_list_format(&words, "--partition=%s", submission->request->partition);
  return words;
}

/* Takes over `words` and `script`. sbatch's own messages go to the user as they are. */
static bool submit(const Submission *submission, TextList *words, const char *name, char *script,
                   long *job, sheaf_error *error) {
  for (size_t i = 0; i < submission->request->sbatch.count; i++)
    text_list_add(words, submission->request->sbatch.items[i]);
  text_list_format(words, "%s/%s.sh", submission->files, name);
  char *answer_path = text_format("%s/%s.job", submission->files, name), *answer = NULL;
  ChildResult result;
  if (script && save_file(words->items[words->count - 1], script, strlen(script), error) &&
      run_child(&(ChildRequest){.argv = words->items, .output_path = answer_path}, &result, error))
    answer = load_file(answer_path, NULL, error);
  *job = answer && result.exit_status == 0 ? strtol(answer, NULL, 10) : 0;
  if (answer && *job <= 0) set_error(error, SHEAF_WRITE_FAILED, "sbatch did not take the %s", name);
  free(answer);
  free(answer_path);
  free(script);
  text_list_free(words);
  return *job > 0;
}

static bool submit_shards(const Submission *submission, const Plan *plan, const char *list,
                          long *job, sheaf_error *error) {
  TextList words = sbatch_command(submission, "sweep", "shard-%a");
  text_list_format(&words, "--array=%s", list);
  text_list_add(&words, "--requeue");
  if (submission->request->gpus) text_list_format(&words, "--gpus=%s", submission->request->gpus);
  if (submission->request->time) text_list_format(&words, "--time=%s", submission->request->time);
  if (!submit(submission, &words, "shards", shard_script(submission, plan, error), job, error))
    return false;
  printf("Job %ld runs shards %s of %d.\n", *job, list, submission->shards);
  return true;
}

/* It runs however the shards end, and then says what is missing. */
static bool submit_report(const Submission *submission, long shards_job, sheaf_error *error) {
  TextList words = sbatch_command(submission, "report", "report");
  if (shards_job) text_list_format(&words, "--dependency=afterany:%ld", shards_job);
  long job = 0;
  if (!submit(submission, &words, "report", report_script(submission), &job, error)) return false;
  printf("Job %ld writes the report into %s.\n", job, submission->folder);
  return true;
}

bool slurm_submit(const SlurmRequest *request, Sweep *sweep, const Plan *plan, const char *folder,
                  sheaf_error *error) {
  for (size_t i = 0; i < plan->problem_count; i++)
    if (!sweep_check_problem(sweep, i, error)) return false;
  Submission submission = {.request = request,
                           .program = own_program(),
                           .folder = must_have(realpath(folder, NULL)),
                           .shards = slurm_shard_count(request, plan)};
  submission.files = text_format("%s/slurm", submission.folder);
  char *list = unfinished_shards(&submission, sweep, plan);
  if (!list) puts("Every shard is complete.");
  long job = 0;
  const bool submitted = make_folders(submission.files, error) &&
                         (!list || submit_shards(&submission, plan, list, &job, error)) &&
                         submit_report(&submission, job, error);
  if (submitted && list) puts("If the report lacks samples, the same command submits the rest.");
  free(list);
  free(submission.program);
  free(submission.folder);
  free(submission.files);
  return submitted;
}
