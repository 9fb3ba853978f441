#include "cli/commands.h"
#include "cli/solve_run.h"
#include "common/message.h"

static const char USAGE[] =
    "usage: sheaf solve INPUT [OPTIONS] [--log RUN.json] [--output PATH]\n"
    "\n"
    "INPUT is a BAL file (plain, .bz2, .gz), a COLMAP model's folder, a Bundler file, a catalogue\n"
    "name such as ladybug-49, or a recipe such as generated:street,cameras=500,points=50000.\n"
    "\n"
    "  --output PATH   write the refined problem; the path's ending chooses the format\n"
    "  --log FILE      write the run log, a JSON object\n"
    "  --quiet         print neither the iterations nor the summary\n"
    "\n"
    "Ctrl-C stops after the present iteration and still writes both files.\n";

static int print_help(void) {
  printf("%s\nSolver options:\n", USAGE);
  print_option_table(sheaf_option_at);
  puts("\nPreparation, before the solve:");
  print_option_table(preparation_option_at);
  return EXIT_DONE;
}

static int run_request(const SolveRequest *request) {
  if (request->help) return print_help();
  if (!request->input) {
    fputs(USAGE, stderr);
    return EXIT_BAD_USAGE;
  }
  SolveRun *run = solve_run_start(request);
  solve_run_minimize(run);
  return solve_run_finish(run);
}

int command_solve(int argc, char **argv) {
  (void)argc;
  SolveRequest request = solve_request_new();
  sheaf_error error;
  const int status =
      solve_request_read(&request, argv + 1, &error) ? run_request(&request) : report_error(&error);
  solve_request_free(&request);
  return status;
}
