#include "cli/commands.h"
#include "cli/solve_run.h"
#include "common/message.h"
#include "ranks/job.h"

static const char USAGE[] =
    "usage: sheaf solve INPUT [OPTIONS] [--log RUN.json] [--output PATH]\n"
    "\n"
    "INPUT is a BAL file (plain, .bz2, .gz), a COLMAP model's folder, a Bundler file, a catalogue\n"
    "name such as ladybug-49, or a recipe such as generated:street,cameras=500,points=50000.\n"
    "\n"
    "  --output PATH   write the refined problem; the path's ending chooses the format\n"
    "  --log FILE      write the run log, a JSON object\n"
    "  --quiet         print neither the iterations nor the summary\n"
    "  --transport auto|mpi|nccl\n"
    "                  under mpirun, which splits the solve between its ranks: what sums their "
    "parts\n"
    "\n"
    "A PATH or FILE of - is standard output, and implies --quiet.\n"
    "Ctrl-C stops after the present iteration and still writes both files.\n";

static int print_help(void) {
  printf("%s\nSolver options:\n", USAGE);
  print_option_table(sheaf_option_at);
  puts("\nPreparation, before the solve:");
  print_option_table(preparation_option_at);
  return EXIT_DONE;
}

static int print_usage(const SolveRequest *request) {
  /* Other ranks may have been given one, and are waiting. */
  job_agree(&(sheaf_error){SHEAF_BAD_OPTION, "there is no INPUT to solve"});
  if (!job_leads()) return EXIT_DONE;
  if (request->help) return print_help();
  fputs(USAGE, stderr);
  return EXIT_BAD_USAGE;
}

static int run_request(SolveRequest *request) {
  if (request->help || !request->input) return print_usage(request);
  if (!job_leads()) {
    request->quiet = true;
    request->log_path = request->output_path = NULL;
  }
  SolveRun *run = solve_run_start(request);
  solve_run_minimize(run);
  return solve_run_finish(run);
}

int command_solve(int argc, char **argv) {
  (void)argc;
  sheaf_error error = {0};
  if (!job_join(&error)) return report_error(&error);
  SolveRequest request = solve_request_new();
  solve_request_read(&request, argv + 1, &error);
  const int status = job_agree(&error) ? run_request(&request) : job_report_error(&error);
  solve_request_free(&request);
  return job_leave(status);
}
