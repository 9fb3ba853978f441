/* CGNR against what Ceres did, and the stored Jacobians against the best known cost. */
#include "support/scenes.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char LADYBUG[] = "data/bal/problem-49-7776-pre.txt.bz2";
static const char TRAFALGAR[] = "data/bal/problem-21-11315-pre.txt.bz2";
static const char DUBROVNIK[] = "data/bal/problem-16-22106-pre.txt.bz2";
enum { TRACED_STEPS = 6 };

static sheaf_problem *problem_in(const char *file) {
  sheaf_problem *problem = NULL;
  sheaf_error error;
  if (sheaf_problem_read(test_data(file), &problem, &error)) fail_msg("%s", error.message);
  return problem;
}

/* Without a preconditioner, rounding decides when a long solve stops. So only the first `steps`
 * are compared. */
static void check_counts(const char *name, const char *file, const char *preconditioner,
                         const char *jacobian, int steps) {
  char start[128];
  char counts[128];
  snprintf(start, sizeof start, "%s\tlinear_solver=cgnr preconditioner=%s\t", name, preconditioner);
  const char *row = strstr(scratch_read(test_data("data/ceres.tsv"), NULL), start);
  assert_non_null(row);
  assert_int_equal(sscanf(row + strlen(start), "%*s%*s%*s\t%*[^\t]\t%127[^\n]", counts), 1);
  sheaf_problem *problem = problem_in(file);
  sheaf_solver *solver = make_solver(
      problem, "preset=ceres linear_solver=cgnr preconditioner=%s jacobian=%s num_iterations=%d",
      preconditioner, jacobian, steps);
  const sheaf_summary *summary = solve_checked(solver);
  char *next = counts;
  for (int step = 1; step <= steps; step++) {
    const double count = strtod(next, &next);
    assert_near(summary->iterations[step].linear_iterations, count, 0.2 * count);
  }
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void cgnr_takes_as_many_iterations_as_ceres(void **state) {
  (void)state;
  check_counts("ladybug-49", LADYBUG, "jacobi", "recompute", TRACED_STEPS);
  check_counts("ladybug-49", LADYBUG, "jacobi", "csr", TRACED_STEPS);
  check_counts("trafalgar-21", TRAFALGAR, "jacobi", "blocks", TRACED_STEPS);
  check_counts("trafalgar-21", TRAFALGAR, "identity", "recompute", 3);
}

static void every_method_comes_near_the_best_cost(void **state) {
  (void)state;
  static const char *const METHODS[] = {"jacobian=blocks", "jacobian=csr", "precision=bf16",
                                        "linear_solver=cgnr", "preconditioner=subset"};
  const double target = 1.001 * 30378.636;
  sheaf_problem *start = problem_in(TRAFALGAR);
  for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++) {
    sheaf_problem *problem = copy_problem(start);
    sheaf_solver *solver = make_solver(problem, "%s target_cost=%.17g", METHODS[i], target);
    assert_int_equal(solve_checked(solver)->termination, SHEAF_TARGET_REACHED);
    assert_true(plain_cost_of(problem) <= target);
    sheaf_solver_free(solver);
    sheaf_problem_free(problem);
  }
  sheaf_problem_free(start);
}

static void subset_does_not_stall_as_the_radius_grows(void **state) {
  (void)state;
  const char *const files[] = {LADYBUG, DUBROVNIK};
  const double best_costs[] = {13344.244, 18033.90};
  for (int i = 0; i < 2; i++) {
    sheaf_problem *problem = problem_in(files[i]);
    sheaf_solver *solver =
        make_solver(problem, "preconditioner=subset point_iterations=5 target_cost=%.17g",
                    1.005 * best_costs[i]);
    assert_int_equal(solve_checked(solver)->termination, SHEAF_TARGET_REACHED);
    sheaf_solver_free(solver);
    sheaf_problem_free(problem);
  }
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv) || !test_data("data/ceres.tsv")) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {cmocka_unit_test(cgnr_takes_as_many_iterations_as_ceres),
                                     cmocka_unit_test(every_method_comes_near_the_best_cost),
                                     cmocka_unit_test(subset_does_not_stall_as_the_radius_grows)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
