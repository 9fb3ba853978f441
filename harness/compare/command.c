#include "cli/commands.h"
#include "cli/flag_reader.h"
#include "common/message.h"
#include "common/suggestion.h"
#include "common/text.h"
#include "compare/calibration.h"
#include "compare/findings.h"
#include "compare/interleave.h"
#include "compare/pairs.h"

#include <stdlib.h>

static const char USAGE[] =
    "usage: sheaf compare BASE_DIR NEW_DIR [--out DIR]                two stored sweeps\n"
    "       sheaf compare --plan PLAN.ini --base EXE --new EXE --out DIR  two builds, interleaved\n"
    "       sheaf compare --calibrate DIR [--trials N] [--cells N]    the gate's own error "
    "rates\n\n"
    "Writes compare.md and junit.xml to --out (default: NEW_DIR).\n"
    "Exit status: 0 pass, 1 regression, 2 refused, 3 inconclusive.\n\n"
    "  --threshold PERCENT        the slowdown of the solve that must not pass (5)\n"
    "  --setup-threshold PERCENT  the same for set-up and solve together (25)\n"
    "  --cost-tolerance PERCENT   how far the final cost may rise (0.0001)\n"
    "  --count-tolerance PERCENT  how far iterations and device memory may rise (0)\n"
    "  --max-repeats N            the most samples of a cell under each build (384)\n"
    "  --problems LIST            instead of the plan's\n";

enum { FIRST_SAMPLES = 6, MOST_SAMPLES = 384, TRIALS = 2000, LARGEST_COUNT = 100000 };

typedef struct Request {
  Gate gate;
  Duel duel;
  Calibration calibration;
  const char *folders[SIDE_COUNT], *recorded;
  bool help;
} Request;

static bool take_text(FlagReader *flags, const char **text, sheaf_error *error) {
  if (!(*text = flag_value(flags, error))) return false;
  return **text || set_error(error, SHEAF_BAD_OPTION, "--%s needs a value", flags->name);
}

static bool take_percent(FlagReader *flags, double least, double *share, sheaf_error *error) {
  const char *text = flag_value(flags, error);
  if (!text) return false;
  char *end = NULL;
  *share = strtod(text, &end) / 100;
  const bool whole = end != text && !end[*end == '%'];
  return (whole && 100 * *share >= least && *share <= 100) ||
         set_error(error, SHEAF_BAD_OPTION, "--%s needs a percentage from %g to 10000, not '%s'",
                   flags->name, least, text);
}

static bool take_count(FlagReader *flags, size_t *count, sheaf_error *error) {
  const char *text = flag_value(flags, error);
  int64_t value = 0;
  if (!text) return false;
  if (!text_to_integer(text, &value) || value < 1 || value > LARGEST_COUNT)
    return set_error(error, SHEAF_BAD_OPTION, "--%s needs a whole number from 1 to %d, not '%s'",
                     flags->name, LARGEST_COUNT, text);
  *count = (size_t)value;
  return true;
}

static bool take_word(Request *request, FlagReader *flags, sheaf_error *error) {
  Gate *gate = &request->gate;
  if (!*flags->name)
    return flag_operand(flags, "NEW_DIR", &request->folders[request->folders[BASE] != NULL], error);
  if (flag_is(flags, "help")) return flag_switch(flags, &request->help, error);
  if (flag_is(flags, "plan")) return take_text(flags, &request->duel.plan, error);
  if (flag_is(flags, "problems")) return take_text(flags, &request->duel.problems, error);
  if (flag_is(flags, "base")) return take_text(flags, &request->duel.programs[BASE], error);
  if (flag_is(flags, "new")) return take_text(flags, &request->duel.programs[NEW], error);
  if (flag_is(flags, "out")) return take_text(flags, &request->duel.out, error);
  if (flag_is(flags, "calibrate")) return take_text(flags, &request->recorded, error);
  if (flag_is(flags, "threshold"))
    return take_percent(flags, 0.1, &gate->thresholds[CLOCK_SOLVE], error);
  if (flag_is(flags, "setup-threshold"))
    return take_percent(flags, 0.1, &gate->thresholds[CLOCK_TOTAL], error);
  if (flag_is(flags, "cost-tolerance")) return take_percent(flags, 0, &gate->cost_tolerance, error);
  if (flag_is(flags, "count-tolerance"))
    return take_percent(flags, 0, &gate->count_tolerance, error);
  if (flag_is(flags, "max-repeats")) return take_count(flags, &gate->most_samples, error);
  if (flag_is(flags, "trials")) return take_count(flags, &request->calibration.trials, error);
  if (flag_is(flags, "cells")) return take_count(flags, &request->calibration.cell_count, error);
  static const char *const KNOWN[] = {"help",
                                      "plan",
                                      "problems",
                                      "base",
                                      "new",
                                      "out",
                                      "calibrate",
                                      "threshold",
                                      "setup-threshold",
                                      "cost-tolerance",
                                      "count-tolerance",
                                      "max-repeats",
                                      "trials",
                                      "cells",
                                      NULL};
  return refuse_flag(flags->name, KNOWN, "compare", error);
}

/* Where no folder was asked for, one that cannot be written does not change the verdict. */
static int conclude(const Request *request, const Pair *pairs) {
  const char *out = request->duel.out ? request->duel.out : request->folders[NEW];
  print_findings(stdout, &request->gate, pairs);
  sheaf_error error;
  if (!save_findings(out, &request->gate, pairs, &error)) {
    const int status = report_error(&error);
    if (request->duel.out) return status;
  }
  const Verdict verdict = overall_verdict(pairs, request->gate.cell_count);
  return verdict == VERDICT_PASS         ? EXIT_DONE
         : verdict == VERDICT_REGRESSION ? EXIT_FAILED
                                         : EXIT_INCONCLUSIVE;
}

static int compare_sweeps(Request *request) {
  Gate *gate = &request->gate;
  gate->first_samples = gate->most_samples = 0;
  Pool pool = {0};
  Folder base = {0}, new = {0};
  sheaf_error error;
  Pair *pairs = NULL;
  if (folder_load(request->folders[BASE], &base, &error) &&
      folder_load(request->folders[NEW], &new, &error))
    pairs = pair_folders(&pool, &base, &new, &gate->cell_count);
  const bool comparable = pairs && check_hardware(pairs, gate->cell_count, &error);
  for (size_t i = 0; comparable && i < gate->cell_count; i++) judge_pair(&pool, gate, &pairs[i]);
  const int status = comparable ? conclude(request, pairs) : report_error(&error);
  pool_free(&pool);
  folder_free(&base);
  folder_free(&new);
  return status;
}

static int compare_builds(Request *request) {
  Pool pool = {0};
  sheaf_error error;
  const Pair *pairs = interleave(&pool, &request->duel, &request->gate, &error);
  const int status = pairs && check_hardware(pairs, request->gate.cell_count, &error)
                         ? conclude(request, pairs)
                         : report_error(&error);
  pool_free(&pool);
  return status;
}

static int calibrate_gate(const Request *request) {
  Folder recorded;
  sheaf_error error;
  bool sound = false;
  const bool done = folder_load(request->recorded, &recorded, &error) &&
                    calibrate(&recorded, request->gate, request->calibration, &sound, &error);
  folder_free(&recorded);
  if (done && !sound) complain("with this noise the gate misses its aims of 1 and 95 in 100");
  return !done ? report_error(&error) : sound ? EXIT_DONE : EXIT_FAILED;
}

int command_compare(int argc, char **argv) {
  (void)argc;
  Request request = {.gate = {{0.05, 0.25}, 1e-6, 0, FIRST_SAMPLES, MOST_SAMPLES, 0},
                     .calibration.trials = TRIALS};
  sheaf_error error;
  for (FlagReader flags = {.words = argv + 1}; flag_next(&flags);)
    if (!take_word(&request, &flags, &error)) return report_error(&error);
  if (request.help) {
    fputs(USAGE, stdout);
    return EXIT_DONE;
  }
  if (request.gate.first_samples > request.gate.most_samples)
    request.gate.first_samples = request.gate.most_samples;
  const Duel *duel = &request.duel;
  const int duel_parts = !!duel->plan + !!duel->programs[BASE] + !!duel->programs[NEW];
  const int modes = (duel_parts || duel->problems) + !!request.folders[BASE] + !!request.recorded;
  if (modes == 1 && request.folders[NEW]) return compare_sweeps(&request);
  if (modes == 1 && duel_parts == 3 && duel->out) return compare_builds(&request);
  if (modes == 1 && request.recorded) return calibrate_gate(&request);
  complain("compare needs two folders, or all of --plan, --base, --new and --out");
  fputs(USAGE, stderr);
  return EXIT_BAD_USAGE;
}
