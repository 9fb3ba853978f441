#include "cli/commands.h"
#include "cli/flag_reader.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/process.h"
#include "common/suggestion.h"
#include "sweep/schedule.h"
#include "sweep/slurm.h"
#include "sweep/words.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char USAGE[] =
    "usage: sheaf sweep PLAN --out DIR [OPTIONS]\n"
    "\n"
    "Runs a plan's configurations over its problems. Run it again to resume.\n"
    "\n"
    "  --out DIR         where the run logs go\n"
    "  --dry-run         list the cells, and run nothing\n"
    "  --problems LIST   instead of the plan's, written as in a plan\n"
    "  --repeats N       instead of the plan's\n"
    "  --root DIR        where the plan's relative paths start, instead of its own folder\n"
    "  --retry           take the samples again that gave no result\n"
    "  --shard I/N       only share I of N, counted from 1\n"
    "  --devices 0,1,2   one sample at a time on each of these GPUs\n"
    "  --quiet           show no progress\n"
    "\n"
    "  --slurm           submit the shards as a job array, and a job for the report\n"
    "  --shards N        how many; by default one a problem\n"
    "  --partition NAME, --gpus N, --time LIMIT   passed to sbatch\n"
    "  --sbatch ARG      any other argument for sbatch; may be repeated\n"
    "\n"
    "PLAN is a file or one of:";

typedef enum Flag {
  HELP,
  DRY_RUN,
  RETRY,
  QUIET,
  SLURM, /* these take no value */
  OUT,
  PROBLEMS,
  REPEATS,
  ROOT,
  SHARD,
  DEVICES,
  SHARDS,
  PARTITION,
  GPUS,
  TIME,
  SBATCH, /* these need --slurm */
  FLAG_COUNT
} Flag;

static const char *const FLAGS[FLAG_COUNT] = {
    "help", "dry-run", "retry",   "quiet",  "slurm",     "out",  "problems", "repeats",
    "root", "shard",   "devices", "shards", "partition", "gpus", "time",     "sbatch"};

typedef struct Request {
  const char *values[FLAG_COUNT]; /* "" for a switch that is on */
  PlanRequest plan;
  Schedule schedule;
  SlurmRequest slurm;
} Request;

static void print_usage(FILE *stream) {
  fputs(USAGE, stream);
  for (const ShippedPlan *plan = SHIPPED_PLANS; plan->name; plan++)
    fprintf(stream, " %s", plan->name);
  fputc('\n', stream);
}

static bool read_flag(FlagReader *flags, Request *request, sheaf_error *error) {
  Suggestion suggestion = {.word = flags->name};
  for (Flag flag = 0; flag < FLAG_COUNT; flag++) {
    suggestion_offer(&suggestion, FLAGS[flag]);
    if (!flag_is(flags, FLAGS[flag])) continue;
    if (flag >= OUT && flag != SBATCH && request->values[flag])
      return set_error(error, SHEAF_BAD_OPTION, "--%s is given twice", FLAGS[flag]);
    bool on = false;
    const char *value = flag >= OUT                      ? flag_value(flags, error)
                        : flag_switch(flags, &on, error) ? ""
                                                         : NULL;
    if (value && flag == SBATCH) text_list_add(&request->slurm.sbatch, value);
    return (request->values[flag] = value);
  }
  if (!suggestion.nearest)
    return set_error(error, SHEAF_BAD_OPTION,
                     "unknown option '%s'; the solver's options belong in the plan", flags->word);
  return set_error(error, SHEAF_BAD_OPTION, "unknown option '%s'; did you mean '--%s'?",
                   flags->word, suggestion.nearest);
}

static bool read_count(const char *text, int lowest, int highest, int *count) {
  int64_t value = 0;
  if (!text_to_integer(text, &value) || value < lowest || value > highest) return false;
  *count = (int)value;
  return true;
}

static bool read_flag_count(const Request *request, Flag flag, int highest, int *count,
                            sheaf_error *error) {
  return !request->values[flag] || read_count(request->values[flag], 1, highest, count) ||
         set_error(error, SHEAF_BAD_OPTION, "--%s needs a number from 1 to %d, not '%s'",
                   FLAGS[flag], highest, request->values[flag]);
}

static bool read_shard(const char *text, Shard *shard, sheaf_error *error) {
  char *copy = text_copy(text), *count = copy;
  const char *index = strsep(&count, "/");
  const bool valid = count && read_count(count, 1, MAX_SHARDS, &shard->count) &&
                     read_count(index, 1, shard->count, &shard->index);
  free(copy);
  return valid || set_error(error, SHEAF_BAD_OPTION,
                            "--shard needs I/N with 1 <= I <= N <= %d, not '%s'", MAX_SHARDS, text);
}

static bool read_devices(const char *text, Schedule *schedule, sheaf_error *error) {
  TextList words = {0};
  bool valid = split_words(text, WORDS_LIST, &words, NULL) && words.count > 0;
  uint64_t seen = 0;
  for (size_t i = 0; valid && i < words.count; i++) {
    int device = 0;
    valid = read_count(words.items[i], 0, MAX_DEVICES - 1, &device) && !(seen >> device & 1);
    seen |= UINT64_C(1) << device;
    if (valid) schedule->devices[schedule->device_count++] = device;
  }
  text_list_free(&words);
  return valid || set_error(error, SHEAF_BAD_OPTION,
                            "--devices needs different GPU numbers, such as 0,1,2, not '%s'", text);
}

static bool read_slurm(Request *request, sheaf_error *error) {
  const char *const *values = request->values;
  for (Flag flag = SHARDS; flag < FLAG_COUNT; flag++)
    if (values[flag] && !values[SLURM])
      return set_error(error, SHEAF_BAD_OPTION, "--%s needs --slurm", FLAGS[flag]);
  if (values[SLURM] && values[SHARD])
    return set_error(error, SHEAF_BAD_OPTION, "--slurm submits all shards; --shards N counts them");
  SlurmRequest *slurm = &request->slurm;
  slurm->partition = values[PARTITION];
  slurm->gpus = values[GPUS];
  slurm->time = values[TIME];
  slurm->retry = values[RETRY];
  static const Flag FORWARDED[] = {RETRY, PROBLEMS, REPEATS, DEVICES};
  for (const Flag *flag = FORWARDED; flag < FORWARDED + COUNT_OF(FORWARDED); flag++)
    if (values[*flag])
      text_list_format(&slurm->forwarded, "--%s%s%s", FLAGS[*flag], *flag >= OUT ? "=" : "",
                       values[*flag]);
  return read_flag_count(request, SHARDS, MAX_SHARDS, &slurm->shards, error);
}

static bool read_request(char **words, Request *request, sheaf_error *error) {
  for (FlagReader flags = {.words = words}; flag_next(&flags);)
    if (!(*flags.name ? read_flag(&flags, request, error)
                      : flag_operand(&flags, "plan", &request->plan.name, error)))
      return false;
  const char *const *values = request->values;
  request->plan.root = values[ROOT];
  request->plan.problems = values[PROBLEMS];
  request->schedule = (Schedule){.shard = {1, 1}, .retry = values[RETRY], .quiet = values[QUIET]};
  return read_flag_count(request, REPEATS, MAX_REPEATS, &request->plan.repeats, error) &&
         (!values[SHARD] || read_shard(values[SHARD], &request->schedule.shard, error)) &&
         (!values[DEVICES] || read_devices(values[DEVICES], &request->schedule, error)) &&
         read_slurm(request, error);
}

static int list_cells(const Request *request, const Plan *plan) {
  const bool slurm = request->values[SLURM];
  const Shard shard = request->schedule.shard;
  int *shards = assign_shards(plan, slurm ? slurm_shard_count(&request->slurm, plan) : shard.count);
  size_t cells = 0, impossible = 0;
  for (size_t cell = 0; cell < plan_cell_count(plan); cell++) {
    const PlanConfiguration *configuration = cell_configuration(plan, cell);
    const int owner = shards[cell / plan->configuration_count];
    if (!slurm && owner != shard.index) continue;
    if (slurm) printf("shard %d\t", owner);
    char *settings = must_have(json_dumps(configuration->settings, 0));
    printf("%s\t%s\t%s", cell_problem(plan, cell)->name, configuration->label, settings);
    free(settings);
    if (configuration->impossible) printf("\tunsupported: %s", configuration->impossible);
    putchar('\n');
    cells++;
    impossible += configuration->impossible != NULL;
  }
  free(shards);
  fflush(stdout);
  fprintf(stderr, "cells: %zu (%zu unsupported); repeats: %d; warm-up: %s; timeout: %g s\n", cells,
          impossible, plan->repeats, WARMUP_NAMES[plan->warmup], plan->timeout);
  return EXIT_DONE;
}

static bool check_machine(const Request *request, const Plan *plan, sheaf_error *error) {
  const Schedule *schedule = &request->schedule;
  for (size_t i = 0; schedule->device_count && i < plan->configuration_count; i++)
    if (sheaf_options_given(plan->configurations[i].options, "device"))
      return set_error(error, SHEAF_BAD_OPTION, "give --devices or the plan's 'device', not both");
  if (request->values[SLURM]) {
    char *sbatch = find_program("sbatch");
    const bool found = sbatch != NULL;
    free(sbatch);
    return found ||
           set_error(error, SHEAF_UNSUPPORTED, "--slurm needs sbatch, which is not in $PATH");
  }
  for (int i = 0; i < schedule->device_count; i++)
    if (schedule->devices[i] >= sheaf_device_count())
      return set_error(error, SHEAF_UNSUPPORTED, "--devices names GPU %d, but %d were found",
                       schedule->devices[i], sheaf_device_count());
  return true;
}

/* Nothing needs saving: finished samples are on disk, and the guards end the running ones. */
static void end_by_signal(int number) {
  static const char MESSAGE[] = "\nsheaf: interrupted; the same command resumes the sweep\n";
  __attribute__((unused)) const ssize_t written = write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
  signal(number, SIG_DFL);
  raise(number);
}

static int run_here(const Request *request, const Plan *plan, Sweep *sweep) {
  if (signal(SIGINT, end_by_signal) == SIG_IGN) signal(SIGINT, SIG_IGN);
  signal(SIGTERM, end_by_signal);
  Tally tally;
  sheaf_error error;
  if (!run_schedule(sweep, plan, &request->schedule, &tally, &error)) return report_error(&error);
  const size_t usable = tally.samples[SAMPLE_USABLE], failed = tally.samples[SAMPLE_FAILED],
               unsupported = tally.samples[SAMPLE_UNSUPPORTED];
  char *report = shell_command(
      (char *[]){program_invocation_name, "report", (char *)request->values[OUT], NULL});
  printf("Samples: %zu with a result, %zu failed, %zu unsupported.\nFor tables and plots: %s\n",
         usable, failed, unsupported, report);
  free(report);
  if (!(usable + failed + unsupported))
    complain("this share has no problem: there are more shares than problems");
  if (usable || !(failed + unsupported)) return EXIT_DONE;
  complain("no sample gave a result; after a repair, --retry takes them again");
  return EXIT_FAILED;
}

static int run_plan(const Request *request, const Plan *plan) {
  if (request->values[DRY_RUN]) return list_cells(request, plan);
  sheaf_error error;
  const char *folder = request->values[OUT];
  if (!check_machine(request, plan, &error)) return report_error(&error);
  Sweep *sweep = sweep_open(&(SweepRequest){plan, folder, NULL, request->values[RETRY]}, &error);
  if (!sweep) return report_error(&error);
  const int status = !request->values[SLURM] ? run_here(request, plan, sweep)
                     : slurm_submit(&request->slurm, sweep, plan, folder, &error)
                         ? EXIT_DONE
                         : report_error(&error);
  sweep_close(sweep);
  return status;
}

static int run_request(const Request *request) {
  const bool help = request->values[HELP];
  if (help || !request->plan.name) {
    print_usage(help ? stdout : stderr);
    return help ? EXIT_DONE : EXIT_BAD_USAGE;
  }
  if (!request->values[DRY_RUN] && !(request->values[OUT] && *request->values[OUT])) {
    complain("a sweep needs --out DIR, or --dry-run");
    return EXIT_BAD_USAGE;
  }
  Plan plan;
  sheaf_error error;
  if (!plan_load(&request->plan, &plan, &error)) return report_error(&error);
  const int status = run_plan(request, &plan);
  plan_free(&plan);
  return status;
}

int command_sweep(int argc, char **argv) {
  (void)argc;
  Request request = {0};
  sheaf_error error;
  const int status =
      read_request(argv + 1, &request, &error) ? run_request(&request) : report_error(&error);
  text_list_free(&request.slurm.sbatch);
  text_list_free(&request.slurm.forwarded);
  return status;
}
