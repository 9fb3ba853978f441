/* What two_grid is for: a long chain. */
#include "generating.h"
#include "support/scenes.h"
#include "support/testing.h"

static void two_grid_needs_a_fifth_of_the_iterations_on_a_street(void **state) {
  (void)state;
  const char *street = "generated:street,cameras=300,points=6000,seed=1";
  const double target =
      1.001 * solve_generated(street, "preconditioner=two_grid precision=fp64 num_iterations=25", 0)
                  .final_cost;
  const sheaf_summary coarse =
      solve_generated(street, "preconditioner=two_grid precision=fp32", target);
  const sheaf_summary plain =
      solve_generated(street, "preconditioner=schur_jacobi precision=fp32", target);
  assert_int_equal(coarse.termination, SHEAF_TARGET_REACHED);
  assert_true(5 * coarse.linear_iterations <= plain.linear_iterations);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(two_grid_needs_a_fifth_of_the_iterations_on_a_street)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
