#include "cli/commands.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/suggestion.h"
#include "ranks/launcher.h"

#include <errno.h>
#include <jansson.h>
#include <sheaf/sheaf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name;
  int (*run)(int argc, char **argv);
  const char *help;
} COMMANDS[] = {
    {"solve", command_solve, "refine a BAL problem, a COLMAP model or a Bundler file"},
    {"datasets", command_datasets, "list, fetch, describe, convert or generate problems"},
    {"sweep", command_sweep, "run a plan's configurations over its problems"},
    {"report", command_report, "render tables and plots from a sweep's logs"},
    {"compare", command_compare, "judge one build or sweep against another"},
    {"profile", command_profile, "time each phase, or run Nsight around the solve"},
};
enum { COMMAND_COUNT = sizeof COMMANDS / sizeof *COMMANDS };

static void print_usage(FILE *stream) {
  fputs("usage: sheaf COMMAND [ARGUMENTS]\n\n", stream);
  for (int i = 0; i < COMMAND_COUNT; i++)
    fprintf(stream, "  %-10s%s\n", COMMANDS[i].name, COMMANDS[i].help);
  fputs("\n'sheaf COMMAND --help' describes a command; 'sheaf --version' names this build.\n",
        stream);
}

static int dispatch(int argc, char **argv) {
  if (argc < 2) {
    print_usage(stderr);
    return EXIT_BAD_USAGE;
  }
  if (argc == 3 && !strcmp(argv[1], "help")) argv[1] = argv[2], argv[2] = "--help";
  if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
    print_usage(stdout);
    return EXIT_DONE;
  }
  if (!strcmp(argv[1], "--version")) {
    printf("sheaf %s\n", sheaf_version());
    return EXIT_DONE;
  }
  if (strcmp(argv[1], "solve") != 0) hide_launcher();
  Suggestion suggestion = {.word = argv[1]};
  for (int i = 0; i < COMMAND_COUNT; i++) {
    if (!strcmp(argv[1], COMMANDS[i].name)) return COMMANDS[i].run(argc - 1, argv + 1);
    suggestion_offer(&suggestion, COMMANDS[i].name);
  }
  if (suggestion.nearest)
    complain("unknown command '%s'; did you mean '%s'?", argv[1], suggestion.nearest);
  else
    complain("unknown command '%s'", argv[1]);
  print_usage(stderr);
  return EXIT_BAD_USAGE;
}

/* Without this, a log would silently lack each member whose allocation failed. */
static void *allocate_json(size_t bytes) { return must_reallocate(NULL, bytes, 1); }

int main(int argc, char **argv) {
  json_set_alloc_funcs(allocate_json, free);
  const int status = dispatch(argc, argv);
  if (fflush(stdout) != 0)
    complain("cannot write to standard output: %s", strerror(errno));
  else if (ferror(stdout)) /* errno no longer tells why */
    complain("cannot write to standard output: its reader has gone, or its disk is full");
  else
    return status;
  return status == EXIT_DONE ? EXIT_FAILED : status;
}
