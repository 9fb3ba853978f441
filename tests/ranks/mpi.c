/* The program under a real launcher, on shared memory and the loopback interface. */
#include "program/solving.h"
#include "support/scenes.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef LAUNCHER
#define LAUNCHER ""
#endif

#define SCENE "generated:orbit,cameras=20,points=2000,seed=1"
#define SOLVE program_under_test(), "solve", "--backend", backend
#define run_ranks(count, ...) run_program(LAUNCHER, "-n", count, SOLVE, __VA_ARGS__)

static int occurrences(const char *text, const char *part) {
  int count = 0;
  for (const char *at = text; (at = strstr(at, part)); at++) count++;
  return count;
}

static const json_t *share_of(const json_t *log, size_t rank) {
  return json_array_get(member(log, "ranks.shares"), rank);
}

static void assert_same_costs(const json_t *together, const json_t *alone) {
  assert_sound_history(together);
  for (size_t i = 0; i <= 3; i++) {
    const double cost = number_in(json_array_get(member(alone, "iterations"), i), "cost");
    assert_near(number_in(json_array_get(member(together, "iterations"), i), "cost"), cost,
                1e-9 * cost);
  }
  const double final = number_in(alone, "final_cost");
  assert_near(number_in(together, "final_cost"), final, 1e-4 * final);
}

static void ranks_give_the_costs_of_one_process(void **state) {
  (void)state;
  static const char *const RUNS[][2] = {
      {"2", "schur_jacobi"}, {"3", "jacobi"}, {"2", "schur_power_series_expansion"}};
  for (size_t i = 0; i < sizeof RUNS / sizeof *RUNS; i++) {
#define OPTIONS SCENE, "--precision=fp64", "--preconditioner", RUNS[i][1]
    const json_t *alone = solved(OPTIONS);
    assert_null(json_object_get(alone, "ranks"));
    const Outcome outcome = run_ranks(RUNS[i][0], OPTIONS, "--log=run.json", "--output=out.txt");
    const json_t *log = log_after(outcome);
    assert_same_costs(log, alone);
    assert_near(number_in(log, "ranks.count"), RUNS[i][0][0] - '0', 0);
    assert_int_equal(occurrences(outcome.out, "Stopped"), 1);
    sheaf_problem *written = must_read("out.txt");
    assert_near(cost_of(written), number_in(log, "final_cost"), 1e-9 * cost_of(written));
    sheaf_problem_free(written);
  }
}

static void a_rank_may_have_no_points(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene(
      (SceneRecipe){.poses = 60, .points = 2, .shortest = 60, .noise = 1, .disturbance = 3});
  assert_int_equal(sheaf_problem_write(problem, "two.txt", SHEAF_FORMAT_BAL, NULL), SHEAF_OK);
  sheaf_problem_free(problem);
#define TWO "two.txt", "--precision=fp64", "--preconditioner=jacobi", "--constant=poses,distortion"
  const json_t *log = log_after(run_ranks("3", TWO, "--log=run.json"));
  assert_same_costs(log, solved(TWO));
  assert_near(number_in(share_of(log, 1), "points"), 0, 0);
}

static void assert_said_once(Outcome outcome, int status, const char *message) {
  assert_exit(outcome, status);
  assert_contains(outcome.err, message);
  assert_int_equal(occurrences(outcome.err, "sheaf: "), 1);
}

static void an_error_on_any_rank_ends_all(void **state) {
  (void)state;
  assert_said_once(run_ranks("2", SCENE, "--linear_solver=dense_schur"), 2,
                   "sheaf: linear_solver dense_schur does not run across ranks");
  assert_said_once(run_ranks("2", SCENE, "--output=never.txt", ":", "-n", "1", SOLVE, "lost.txt"),
                   2, "sheaf: rank 2: lost.txt");
  assert_false(path_exists("never.txt"));
  assert_said_once(run_ranks("1", SCENE, ":", "-n", "1", SOLVE, SCENE, "--eta=much"), 2,
                   "sheaf: rank 1: ");
  assert_said_once(run_ranks("1", SCENE, ":", "-n", "1", SOLVE), 2, "rank 1: there is no INPUT");
  assert_said_once(run_ranks("2", SCENE, "--output=two.txt/out.txt"), 1, "sheaf: rank 0: ");
}

/* The shell leaves the rank's process number and becomes that rank. */
static void a_signal_to_one_rank_stops_all_and_keeps_the_result(void **state) {
  (void)state;
#define ENDLESS                                                                                    \
  SOLVE, "generated:street,cameras=300,points=20000,seed=1", "--linear_solver=power_series",       \
      "--max_linear_solver_iterations=1", "--num_iterations=1000000000", "--function_tolerance=0", \
      "--log=run.json", "--output=stopped.txt"
  const Started job =
      start_program((const char *const[]){LAUNCHER, "-n", "1", ENDLESS, ":", "-n", "1", "sh", "-c",
                                          "echo $$ >pid && exec \"$@\"", "sh", ENDLESS, NULL});
  await_text(job.out_path, "tr_radius");
  assert_int_equal(kill((pid_t)strtol(scratch_read("pid", NULL), NULL, 10), SIGINT), 0);
  const json_t *log = log_after(finish_program(job));
  assert_string_equal(text_in(log, "status"), "interrupted");
  assert_sound_history(log);
  assert_true(path_exists("stopped.txt"));
}

static void only_a_launched_solve_needs_mpi(void **state) {
  (void)state;
  assert_exit(run_program("cp", program_under_test(), "bare"), 0);
  assert_null(strstr(run_program("ldd", "bare").out, "libmpi"));
#define BARE "./bare", "solve", SMALL_SCENE, "--backend", backend
  assert_exit(run_program(BARE), 0);
  assert_said_once(run_program("env", "PMI_SIZE=2", BARE), 2, "one of 2 ranks, but this build");
  assert_exit(run_program("env", "PMI_SIZE=2", "SHEAF_RANKS=off", BARE), 0);
  const Outcome named = run_program(BARE, "--transport", "MPI");
  assert_exit(named, 0);
  assert_contains(named.out, "1 over mpi");
}

int main(int argc, char **argv) {
  if (!*LAUNCHER || !begin_tests(argc, argv)) return EXIT_SKIPPED;
  static const char *const OPEN_MPI[][2] = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                            {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                            {"OMPI_MCA_plm", "isolated"},
                                            {"OMPI_MCA_pml", "ob1"},
                                            {"OMPI_MCA_btl", "self,vader"},
                                            {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
                                            {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                            {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                            {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                            {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
                                            {"OMPI_MCA_mpi_yield_when_idle", "1"},
                                            {"MPIEXEC_TIMEOUT", "120"}};
  for (size_t i = 0; i < sizeof OPEN_MPI / sizeof *OPEN_MPI; i++)
    setenv(OPEN_MPI[i][0], OPEN_MPI[i][1], 1);
  /* MPI leaks; the library's own tests look for Sheaf's leaks. */
  setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ranks_give_the_costs_of_one_process),
      cmocka_unit_test(a_rank_may_have_no_points), cmocka_unit_test(an_error_on_any_rank_ends_all),
      cmocka_unit_test(a_signal_to_one_rank_stops_all_and_keeps_the_result),
      cmocka_unit_test(only_a_launched_solve_needs_mpi)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
