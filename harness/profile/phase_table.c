#include "profile/phase_table.h"

#include "common/memory.h"
#include "common/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ROW_FORMAT "%-22s%9s%11s%8s%11s%11s%9s%9s\n"

static ShortText figure_text(double value, const char *unit) {
  ShortText text = {"-"};
  if (isfinite(value) && value > 0) snprintf(text.text, sizeof text.text, "%.1f%s", value, unit);
  return text;
}

static void print_row(const sheaf_phase *phase, double solve_seconds, double peak) {
  const double rate = phase->bytes / phase->seconds;
  printf(ROW_FORMAT, phase->name, phase->calls ? count_text(phase->calls).text : "-",
         seconds_text(phase->seconds).text,
         figure_text(100 * phase->seconds / solve_seconds, "%").text,
         phase->calls ? seconds_text(phase->seconds / (double)phase->calls).text : "-",
         phase->bytes > 0 ? bytes_text(phase->bytes).text : "-", figure_text(rate / 1e9, "").text,
         figure_text(100 * rate / peak, "%").text);
}

static int longer_first(const void *a, const void *b) {
  const double x = ((const sheaf_phase *)a)->seconds, y = ((const sheaf_phase *)b)->seconds;
  return (x < y) - (x > y);
}

void print_phase_table(const sheaf_summary *summary, double peak_bytes_per_second) {
  sheaf_phase *phases = must_copy(summary->phases, summary->phase_count, sizeof *phases);
  qsort(phases, summary->phase_count, sizeof *phases, longer_first);
  sheaf_phase rest = {.name = "between phases", .seconds = summary->solve_seconds};
  sheaf_phase whole = {.name = "solve", .seconds = summary->solve_seconds};
  printf(ROW_FORMAT, "phase", "calls", "time", "share", "per call", "bytes", "GB/s", "of peak");
  for (size_t i = 0; i < summary->phase_count; i++) {
    if (phases[i].calls) print_row(&phases[i], whole.seconds, peak_bytes_per_second);
    rest.seconds -= phases[i].seconds;
    whole.bytes += phases[i].bytes;
  }
  if (rest.seconds > 0) print_row(&rest, whole.seconds, peak_bytes_per_second);
  print_row(&whole, whole.seconds, peak_bytes_per_second);
  free(phases);
}
