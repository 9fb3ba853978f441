/* The cluster preconditioners and two_grid on the real problems. */
#include "datasets/table.h"
#include "support/scenes.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

enum { PROBLEM, OPTIONS, FIRST_LINEAR_ITERATIONS = 6 };

typedef struct Known {
  const char *name, *file;
  double best_cost;
} Known;

static const Known KNOWN[] = {
    {"trafalgar-21", "data/bal/problem-21-11315-pre.txt.bz2", 30378.636},
    {"dubrovnik-16", "data/bal/problem-16-22106-pre.txt.bz2", 18033.90},
    {"ladybug-49", "data/bal/problem-49-7776-pre.txt.bz2", 13344.244},
    {"final-93", "data/bal/problem-93-61203-pre.txt.bz2", 145545.06},
};

static void check_counts(const sheaf_problem *original, const TableRow *row) {
  long expected = 0;
  int steps = 0;
  char *end = NULL;
  for (const char *at = row->cells[FIRST_LINEAR_ITERATIONS]; *at; at = end, steps++)
    expected += strtol(at, &end, 10);
  sheaf_problem *problem = copy_problem(original);
  sheaf_solver *solver =
      make_solver(problem, "preset=ceres %s num_iterations=%d", row->cells[OPTIONS], steps);
  const int64_t actual = solve_checked(solver)->linear_iterations;
  if ((double)actual > 1.2 * (double)expected)
    fail_msg("%s %s: %lld CG iterations, against %ld in Ceres", row->cells[PROBLEM],
             row->cells[OPTIONS], (long long)actual, expected);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void check_optimum(const sheaf_problem *original, const Known *known, const char *options) {
  sheaf_problem *problem = copy_problem(original);
  sheaf_solver *solver =
      make_solver(problem, "%s target_cost=%.17g", options, 1.001 * known->best_cost);
  const sheaf_summary *summary = solve_checked(solver);
  if (summary->termination != SHEAF_TARGET_REACHED)
    fail_msg("%s %s: ends at %.8g", known->name, options, summary->final_cost);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void meets_ceres_and_the_best_cost(void **state) {
  const Known *known = *state;
  sheaf_problem *problem = NULL;
  assert_int_equal(sheaf_problem_read(test_data(known->file), &problem, NULL), SHEAF_OK);
  const char *line = scratch_read(test_data("data/ceres.tsv"), NULL);
  int checked = 0;
  for (TableRow row; table_next_row(&line, &row);) {
    if (strcmp(row.cells[PROBLEM], known->name) != 0 || !strstr(row.cells[OPTIONS], "cluster_"))
      continue;
    check_counts(problem, &row);
    check_optimum(problem, known, row.cells[OPTIONS]);
    checked++;
  }
  assert_int_equal(checked, 4);
  check_optimum(problem, known, "preconditioner=two_grid precision=fp32");
  check_optimum(problem, known, "preconditioner=two_grid precision=fp64");
  sheaf_problem_free(problem);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv) || !test_data("data/ceres.tsv")) return EXIT_SKIPPED;
  struct CMUnitTest tests[sizeof KNOWN / sizeof *KNOWN];
  for (size_t i = 0; i < sizeof KNOWN / sizeof *KNOWN; i++)
    tests[i] = (struct CMUnitTest){.name = KNOWN[i].name,
                                   .test_func = meets_ceres_and_the_best_cost,
                                   .initial_state = (void *)&KNOWN[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
