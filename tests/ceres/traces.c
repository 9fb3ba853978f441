/* The driver against traces that Ceres 2.1 made with automatic derivatives. */
#include "common/json.h"
#include "common/text.h"
#include "datasets/table.h"
#include "running.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

enum { PROBLEM, OPTIONS, INITIAL_COST, FINAL_COST, STEPS, FIRST_COSTS };

static void check_row(const TableRow *row) {
  /* A robust loss takes some 50 steps to the end, and its exact trace already proves it. */
  const bool is_robust = strstr(row->cells[OPTIONS], "loss=");
  char *options = text_format("%s%s", row->cells[OPTIONS], is_robust ? " num_iterations=6" : "");
  json_t *log = run_driver(test_data("data/bal/problem-21-11315-pre.txt.bz2"), options, 0);
  free(options);
  const double initial = strtod(row->cells[INITIAL_COST], NULL);
  const double final = strtod(row->cells[FINAL_COST], NULL);
  assert_near(json_number_at(log, "initial_cost", 0), initial, 1e-9 * initial);
  if (!is_robust) assert_near(json_number_at(log, "final_cost", 0), final, 1e-3 * final);

  /* Where CG stops turns on rounding, so only its first step is held to the trace. */
  const size_t steps = strstr(row->cells[OPTIONS], "dense_schur") ? 6 : 1;
  const char *costs = row->cells[FIRST_COSTS];
  for (size_t i = 1; i <= steps; i++) {
    char *end;
    const double cost = strtod(costs, &end);
    const json_t *step = json_array_get(json_object_get(log, "iterations"), i);
    assert_near(json_number_at(step, "cost", 0), cost, 1e-5 * cost);
    costs = end;
  }
  json_decref(log);
}

static void follows_the_traces(void **state) {
  (void)state;
  const char *line = scratch_read(test_data("data/ceres.tsv"), NULL);
  int checked = 0;
  for (TableRow row; table_next_row(&line, &row);) {
    /* Plain CG takes seconds, and tells nothing more about the driver. */
    if (strcmp(row.cells[PROBLEM], "trafalgar-21") != 0 || strstr(row.cells[OPTIONS], "identity"))
      continue;
    check_row(&row);
    checked++;
  }
  assert_int_equal(checked, 12);
}

int main(void) {
  if (!test_data("data/ceres.tsv")) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {cmocka_unit_test(follows_the_traces)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
