/* The direct solvers against Ceres's traces, and all explicit methods against the best costs. */
#include "algebra/sparse_cholesky.h"
#include "support/scenes.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name, *file;
  double best_cost;
} PROBLEMS[] = {
    {"ladybug-49", "data/bal/problem-49-7776-pre.txt.bz2", 13344.244},
    {"trafalgar-21", "data/bal/problem-21-11315-pre.txt.bz2", 30378.636},
};
static const char *const METHODS[] = {"explicit_schur_complement=true", "linear_solver=dense_schur",
                                      "linear_solver=sparse_schur"};
enum { FIRST_DIRECT = 1, TRACED_STEPS = 6 };

static int method_count(void) { return 2 + sparse_cholesky_is_available(); }

static sheaf_problem *read_problem(int index) {
  sheaf_problem *problem = NULL;
  sheaf_error error;
  if (sheaf_problem_read(test_data(PROBLEMS[index].file), &problem, &error))
    fail_msg("%s", error.message);
  return problem;
}

static void check_trace(const sheaf_problem *start, const char *options, const char *method,
                        const char *costs) {
  sheaf_problem *problem = copy_problem(start);
  sheaf_solver *solver =
      make_solver(problem, "preset=ceres %s %s num_iterations=%d", options, method, TRACED_STEPS);
  const sheaf_summary *summary = solve_checked(solver);
  assert_true(summary->iteration_count >= TRACED_STEPS);
  for (size_t i = 1; i < summary->iteration_count; i++) {
    char *end = NULL;
    const double cost = strtod(costs, &end);
    assert_near(summary->iterations[i].cost, cost, 1e-5 * cost);
    costs = end;
  }
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void direct_solvers_follow_ceres(void **state) {
  (void)state;
  int rows = 0;
  for (int i = 0; i < 2; i++) {
    sheaf_problem *start = read_problem(i);
    const char *line = scratch_read(test_data("data/ceres.tsv"), NULL);
    while ((line = strstr(line + 1, PROBLEMS[i].name))) {
      char options[128];
      char costs[128];
      assert_int_equal(sscanf(line, "%*s\t%127[^\t]%*s%*s%*s\t%127[^\t]", options, costs), 2);
      if (!strstr(options, "dense_schur")) continue;
      for (int method = FIRST_DIRECT; method < method_count(); method++)
        check_trace(start, options, METHODS[method], costs);
      rows++;
    }
    sheaf_problem_free(start);
  }
  assert_int_equal(rows, 10);
}

static void every_method_reaches_the_best_cost(void **state) {
  (void)state;
  for (int i = 0; i < 2; i++) {
    sheaf_problem *start = read_problem(i);
    for (int run = 0; run < 2 * method_count(); run++) {
      sheaf_problem *problem = copy_problem(start);
      sheaf_solver *solver =
          make_solver(problem, "%s precision=%s", METHODS[run / 2], run % 2 ? "fp32" : "fp64");
      const double best = PROBLEMS[i].best_cost;
      assert_near(solve_checked(solver)->final_cost, best, 1e-3 * best);
      sheaf_solver_free(solver);
      sheaf_problem_free(problem);
    }
    sheaf_problem_free(start);
  }
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv) || !test_data("data/ceres.tsv")) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {cmocka_unit_test(direct_solvers_follow_ceres),
                                     cmocka_unit_test(every_method_reaches_the_best_cost)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
