/* The real BAL problems against their best known costs, and against Ceres Solver's steps. */
#include "support/scenes.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Reference {
  const char *name, *file;
  double initial, best;
} Reference;

static const Reference PROBLEMS[] = {
    {"ladybug-49", "data/bal/problem-49-7776-pre.txt.bz2", 850912.46068, 13344.244},
    {"trafalgar-21", "data/bal/problem-21-11315-pre.txt.bz2", 4413239.314, 30378.636},
    {"dubrovnik-16", "data/bal/problem-16-22106-pre.txt.bz2", 4185659.518, 18033.90},
    {"final-93", "data/bal/problem-93-61203-pre.txt.bz2", 5646900.249, 145545.06},
};
enum { PROBLEM_COUNT = sizeof PROBLEMS / sizeof *PROBLEMS, TRACE_STEPS = 6 };

static sheaf_problem *originals[PROBLEM_COUNT];

static int read_problems(void **state) {
  (void)state;
  for (int i = 0; i < PROBLEM_COUNT; i++)
    if (sheaf_problem_read(test_data(PROBLEMS[i].file), &originals[i], NULL) != SHEAF_OK) return -1;
  return 0;
}

static int free_problems(void **state) {
  (void)state;
  for (int i = 0; i < PROBLEM_COUNT; i++) sheaf_problem_free(originals[i]);
  return 0;
}

static void ends_near_the_best_cost(void **state) {
  for (int i = 0; i < PROBLEM_COUNT; i++) {
    sheaf_problem *problem = copy_problem(originals[i]);
    sheaf_solver *solver = make_solver(problem, "%s", (const char *)*state);
    const sheaf_summary *summary = solve_checked(solver);
    assert_near(summary->initial_cost / PROBLEMS[i].initial, 1, 1e-9);
    assert_near(summary->final_cost / PROBLEMS[i].best, 1, 1e-3);
    assert_near(plain_cost_of(problem) / summary->final_cost, 1, 1e-8);
    assert_int_equal(summary->termination, SHEAF_CONVERGED);
    sheaf_solver_free(solver);
    sheaf_problem_free(problem);
  }
}

/* A row of ceres.tsv: its first costs, then its first counts of CG iterations. Returns how many
 * of each there are. */
static size_t read_trace(const char *name, const char *options, double numbers[2 * TRACE_STEPS]) {
  char start[200];
  char line[1000] = "";
  const int length = snprintf(start, sizeof start, "%s\t%s\t", name, options);
  FILE *file = fopen(test_data("data/ceres.tsv"), "r");
  assert_non_null(file);
  while (strncmp(line, start, length) && fgets(line, sizeof line, file)) continue;
  fclose(file);
  assert_memory_equal(line, start, length);
  char *at = line + length;
  for (int column = 0; column < 3; column++) numbers[0] = strtod(at, &at);
  const size_t steps = numbers[0] < TRACE_STEPS ? (size_t)numbers[0] : TRACE_STEPS;
  for (size_t i = 0; i < 2 * steps; i++) numbers[i] = strtod(at, &at);
  return steps;
}

static void compare_with_ceres(int index, const char *row, const char *options, bool counts) {
  double trace[2 * TRACE_STEPS];
  const size_t steps = read_trace(PROBLEMS[index].name, row, trace);
  sheaf_problem *problem = copy_problem(originals[index]);
  sheaf_solver *solver = make_solver(problem, "preset=ceres num_iterations=%zu %s", steps, options);
  const sheaf_summary *summary = solve_checked(solver);
  assert_true(summary->iteration_count > steps);
  double ours = 0;
  double theirs = 0;
  for (size_t step = 1; step <= steps; step++) {
    if (!counts || step == 1)
      assert_near(summary->iterations[step].cost / trace[step - 1], 1, counts ? 1e-2 : 1e-5);
    ours += summary->iterations[step].linear_iterations;
    theirs += trace[steps + step - 1];
  }
  if (counts && ours > 1.2 * theirs)
    fail_msg("%s %s: %g CG iterations against %g", PROBLEMS[index].name, row, ours, theirs);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void tight_solves_follow_the_exact_traces(void **state) {
  (void)state;
  for (int i = 0; i < PROBLEM_COUNT; i++)
    compare_with_ceres(i, "linear_solver=dense_schur",
                       "preconditioner=schur_jacobi eta=1e-13 max_linear_solver_iterations=2000",
                       false);
}

static void cg_takes_no_more_iterations(void **state) {
  (void)state;
  static const char *const ROWS[] = {"linear_solver=iterative_schur preconditioner=identity",
                                     "linear_solver=iterative_schur preconditioner=jacobi",
                                     "linear_solver=iterative_schur preconditioner=schur_jacobi"};
  for (int i = 0; i < 3 * PROBLEM_COUNT; i++)
    compare_with_ceres(i / 3, ROWS[i % 3], ROWS[i % 3], true);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv) || !test_data("")) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(ends_near_the_best_cost, ""),
      cmocka_unit_test_prestate(ends_near_the_best_cost, "precision=fp32 preconditioner=jacobi"),
      cmocka_unit_test_prestate(ends_near_the_best_cost, "precision=fp64"),
      cmocka_unit_test(tight_solves_follow_the_exact_traces),
      cmocka_unit_test(cg_takes_no_more_iterations),
  };
  return cmocka_run_group_tests(tests, read_problems, free_problems);
}
