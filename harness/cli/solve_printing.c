#include "cli/solve_printing.h"

#include "common/text.h"

#include <stdio.h>
#include <string.h>

enum { LABEL_WIDTH = 20, LINE_WIDTH = 100 };
static const double HOLD_SECONDS = 0.5;

static void print_row(const sheaf_iteration *row) {
  if (row->iteration == 0)
    puts("iter      cost      cost_change  |gradient|   |step|    tr_ratio  tr_radius  ls_iter  "
         "iter_time  total_time");
  printf("%4d % 8e   % 3.2e   % 3.2e  % 3.2e  % 3.2e % 3.2e     %4d   % 3.2e   % 3.2e",
         row->iteration, row->cost, row->cost_change, row->gradient_norm, row->step_norm,
         row->ratio, row->radius, row->linear_iterations, row->iteration_seconds, row->seconds);
  if (row->breakdown) printf("  (%s)", row->breakdown);
  putchar('\n');
}

void iteration_table_flush(IterationTable *table) {
  for (size_t i = 0; i < table->held_count; i++) print_row(&table->held[i]);
  table->held_count = 0;
  fflush(stdout);
}

void iteration_table_add(IterationTable *table, const sheaf_iteration *row) {
  table->held[table->held_count++] = *row;
  if (table->held_count < MOST_HELD_ROWS && row->seconds - table->printed_at < HOLD_SECONDS) return;
  table->printed_at = row->seconds;
  iteration_table_flush(table);
}

static int print_label(const char *label) { return printf("%-*s", LABEL_WIDTH, label); }

static void print_count(int64_t count, const char *noun, const char *after) {
  printf("%s %s%s%s", count_text(count).text, noun, count == 1 ? "" : "s", after);
}

void print_problem(const Input *input) {
  const sheaf_arrays *arrays = sheaf_problem_arrays(input->problem);
  print_label("Problem");
  puts(input->name);
  print_label("Size");
  if (input->format == SHEAF_FORMAT_COLMAP_BINARY || input->format == SHEAF_FORMAT_COLMAP_TEXT)
    print_count(arrays->pose_count, "image", ", ");
  print_count(arrays->camera_count, "camera", ", ");
  print_count(arrays->point_count, "point", ", ");
  print_count(arrays->observation_count, "observation", "\n");
  if (*input->preparation) printf("%-*s%s\n", LABEL_WIDTH, "Preparation", input->preparation);
}

static void print_options(const char *label, const sheaf_options *options, bool only_given) {
  int column = print_label(label);
  const sheaf_option_info *option;
  for (size_t i = 0; (option = sheaf_option_at(i)); i++) {
    if (only_given && !sheaf_options_given(options, option->name)) continue;
    const char *value = sheaf_options_get(options, option->name);
    const int length = (int)(strlen(option->name) + strlen(value)) + 2;
    if (column > LABEL_WIDTH && column + length > LINE_WIDTH) {
      putchar('\n');
      column = print_label("");
    }
    column += printf("%s%s=%s", column > LABEL_WIDTH ? " " : "", option->name, value);
  }
  puts(column > LABEL_WIDTH ? "" : "none");
}

static void print_quality(const RunFacts *run) {
  const sheaf_summary *summary = run->summary;
  printf("\n%-*s%16s%18s\n", LABEL_WIDTH, "", "initial", "final");
  print_label("Cost");
  printf("%16.9e%18.9e\n", summary->initial_cost, summary->final_cost);
  print_label("RMS error, px");
  printf("%16.6g%18.6g\n", run->errors_before.rms, run->errors_after.rms);
  print_label("Median error, px");
  printf("%16.6g%18.6g\n\n", run->errors_before.median, run->errors_after.median);
  print_label("Steps");
  printf("%d taken, %d rejected, %s linear iterations\n\n", summary->accepted_steps,
         summary->rejected_steps, count_text(summary->linear_iterations).text);
}

static void print_time(const char *label, double seconds) {
  printf("%-*s%16s\n", LABEL_WIDTH, label, seconds_text(seconds).text);
}

static void print_resources(const RunFacts *run) {
  const sheaf_summary *summary = run->summary;
  if (run->device != NO_DEVICE) print_time("CUDA context", run->context_seconds);
  print_time("Read", run->input.read_seconds);
  print_time("Set-up", summary->setup_seconds);
  print_time("Solve", summary->solve_seconds);
  for (size_t i = 0; i < summary->phase_count; i++) {
    const sheaf_phase *phase = &summary->phases[i];
    if (phase->calls)
      printf("  %-*s%10s%12s call%s\n", LABEL_WIDTH + 4, phase->name,
             seconds_text(phase->seconds).text, count_text(phase->calls).text,
             phase->calls == 1 ? "" : "s");
  }
  putchar('\n');
  print_label("Peak memory");
  printf("%s on the host", bytes_text((double)run->peak_host_bytes).text);
  if (summary->peak_device_bytes)
    printf(", %s on the device", bytes_text((double)summary->peak_device_bytes).text);
  putchar('\n');
}

void print_configuration(const RunFacts *run) {
  print_problem(&run->input);
  sheaf_device_info info;
  if (run->device != NO_DEVICE && sheaf_device_describe(run->device, &info, NULL) == SHEAF_OK)
    printf("%-*s%s\n", LABEL_WIDTH, "Device", info.name);
  print_options("Options given", run->options, true);
  print_options("Options used", run->summary->options, false);
}

void print_solve_summary(const RunFacts *run) {
  const sheaf_summary *summary = run->summary;
  putchar('\n');
  print_configuration(run);
  print_quality(run);
  print_resources(run);
  print_label("Stopped");
  printf("%s: %s\n", sheaf_termination_name(summary->termination), summary->reason);
}
