#include "cli/commands.h"
#include "cli/destinations.h"
#include "cli/solve_run.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "profile/nsight.h"
#include "profile/phase_table.h"
#include "profile/replay.h"
#include "profile/trace.h"

#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: sheaf profile INPUT [OPTIONS] [--trace-file FILE] [--tool nsys|ncu]\n"
    "       sheaf profile --replay RUN.json [OPTIONS] [--trace-file FILE] [--tool nsys|ncu]\n"
    "\n"
    "Prints each phase's time, bytes and share of the measured peak bandwidth, and writes a trace\n"
    "for Perfetto. INPUT and OPTIONS are those of 'sheaf solve'.\n"
    "\n"
    "  --trace-file FILE    the trace or the tool's report (default: sheaf-profile.json,\n"
    "                       sheaf-profile.nsys-rep or sheaf-profile.ncu-rep)\n"
    "  --replay RUN.json    take the input and options from a run log, such as a sweep's\n"
    "  --tool nsys|ncu      run Nsight Systems or Nsight Compute around the solve; may be a path\n"
    "  --tool-arg=WORD      hand one more word to the tool; may be repeated\n"
    "  --dry-run            print the tool's command and run nothing\n";

typedef struct Profile {
  SolveRequest solve;
  NsightRequest nsight;
  const char *trace_path, *replay_path;
  Replay replay;
} Profile;

static bool take_word(Profile *profile, FlagReader *flags, sheaf_error *error) {
  if (flag_is(flags, "tool")) return (profile->nsight.tool = flag_value(flags, error)) != NULL;
  if (flag_is(flags, "trace-file")) return (profile->trace_path = flag_value(flags, error)) != NULL;
  if (flag_is(flags, "replay")) return (profile->replay_path = flag_value(flags, error)) != NULL;
  if (flag_is(flags, "dry-run")) return flag_switch(flags, &profile->nsight.dry_run, error);
  if (!flag_is(flags, "tool-arg")) return solve_request_take(&profile->solve, flags, error);
  const char *word = flag_value(flags, error);
  if (word) text_list_add(&profile->nsight.arguments, word);
  return word != NULL;
}

static bool read_profile(Profile *profile, char **words, sheaf_error *error) {
  static const char *const OWN_FLAGS[] = {"tool",       "tool-arg", "replay",
                                          "trace-file", "dry-run",  NULL};
  profile->solve.other_flags = OWN_FLAGS;
  for (FlagReader flags = {.words = words}; flag_next(&flags);)
    if (!take_word(profile, &flags, error)) return false;
  if (!profile->nsight.tool && (profile->nsight.dry_run || profile->nsight.arguments.count))
    return set_error(error, SHEAF_BAD_OPTION, "--tool-arg and --dry-run need --tool");
  if (!sheaf_options_given(profile->solve.options, "trace"))
    sheaf_options_set(profile->solve.options, "trace", "true", NULL);
  return !profile->replay_path ||
         replay_complete(&profile->replay, profile->replay_path, &profile->solve, error);
}

static bool check_trace_path(const Profile *profile, const char *path, sheaf_error *error) {
  const char *const kept[] = {profile->solve.input, profile->solve.output_path,
                              profile->solve.log_path, profile->replay_path};
  for (size_t i = 0; i < COUNT_OF(kept); i++)
    if (would_replace(path, kept[i]))
      return set_error(error, SHEAF_BAD_OPTION, "the trace would replace %s", kept[i]);
  return can_save_file(path, error);
}

/* One step from the same start pays for loading kernels and starting threads. Whatever goes wrong
 * here goes wrong again in the real solve, which reports it. */
static void warm_up(sheaf_problem *problem, const sheaf_options *options) {
  const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
  double *poses = must_copy(arrays->poses, arrays->pose_count, 6 * sizeof(double));
  double *points = must_copy(arrays->points, arrays->point_count, 3 * sizeof(double));
  double *intrinsics = must_copy(arrays->intrinsics,
                                 arrays->camera_count * arrays->intrinsics_stride, sizeof(double));
  SolveRequest brief = solve_request_new();
  sheaf_options_set(brief.options, "num_iterations", "1", NULL);
  add_missing_options(brief.options, options);
  sheaf_solver *solver = NULL;
  if (sheaf_solver_create(problem, brief.options, &solver, NULL) == SHEAF_OK) {
    sheaf_solver_solve(solver, NULL);
    sheaf_solver_free(solver);
  }
  sheaf_problem_set_parameters(problem, poses, intrinsics, points, NULL);
  solve_request_free(&brief);
  free(poses);
  free(points);
  free(intrinsics);
}

static void print_profile(const RunFacts *facts) {
  const sheaf_summary *summary = facts->summary;
  double peak = 0;
  sheaf_error error;
  if (sheaf_device_bandwidth(summary->options, &peak, &error) != SHEAF_OK)
    complain("the peak bandwidth is unknown: %s", error.message);
  print_configuration(facts);
  printf("%-20s%.9e to %.9e; %d steps taken, %d rejected; %s\n", "Cost", summary->initial_cost,
         summary->final_cost, summary->accepted_steps, summary->rejected_steps,
         sheaf_termination_name(summary->termination));
  printf("%-20s%s\n", "Set-up", seconds_text(summary->setup_seconds).text);
  if (peak > 0) printf("%-20s%.1f GB/s, measured by a large copy\n", "Peak bandwidth", peak / 1e9);
  putchar('\n');
  print_phase_table(summary, peak);
}

static int profile_here(Profile *profile) {
  const char *path = profile->trace_path ? profile->trace_path : "sheaf-profile.json";
  const char *logged_hash = profile->replay.content_sha256.hex;
  sheaf_error error;
  if (!check_trace_path(profile, path, &error)) return report_error(&error);
  profile->solve.quiet = true;
  profile->solve.identify = *logged_hash;
  SolveRun *run = solve_run_start(&profile->solve);
  const RunFacts *facts = &run->facts;
  if (facts->error.status == SHEAF_OK) {
    if (*logged_hash && strcmp(logged_hash, facts->input.content_sha256.hex) != 0)
      complain("warning: %s is not the problem that %s records", facts->input.name,
               profile->replay_path);
    warm_up(facts->input.problem, facts->options);
  }
  solve_run_minimize(run);
  int status = EXIT_DONE;
  if (facts->summary) {
    print_profile(facts);
    if (write_trace(path, facts->input.name, facts->summary, &error))
      printf("\nThe trace is in %s; open it at https://ui.perfetto.dev.\n", path);
    else
      status = report_error(&error);
  }
  const int solve_status = solve_run_finish(run);
  return solve_status ? solve_status : status;
}

static int profile_under_tool(Profile *profile) {
  sheaf_options *options = profile->solve.options;
  if (!strcmp(sheaf_options_get(options, "backend"), "auto"))
    sheaf_options_set(options, "backend", "cuda", NULL);
  profile->nsight.report_path = profile->trace_path;
  sheaf_error error;
  const bool done = sheaf_options_check(options, &error) == SHEAF_OK &&
                    run_nsight(&profile->nsight, &profile->solve, &error);
  return done ? EXIT_DONE : report_error(&error);
}

static int run_profile(Profile *profile) {
  if (profile->solve.help || !profile->solve.input) {
    fputs(USAGE, profile->solve.help ? stdout : stderr);
    return profile->solve.help ? EXIT_DONE : EXIT_BAD_USAGE;
  }
  return profile->nsight.tool ? profile_under_tool(profile) : profile_here(profile);
}

int command_profile(int argc, char **argv) {
  (void)argc;
  Profile profile = {.solve = solve_request_new()};
  sheaf_error error;
  const int status =
      read_profile(&profile, argv + 1, &error) ? run_profile(&profile) : report_error(&error);
  text_list_free(&profile.nsight.arguments);
  replay_free(&profile.replay);
  solve_request_free(&profile.solve);
  return status;
}
