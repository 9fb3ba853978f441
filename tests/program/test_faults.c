/* Bad usage, interruptions and failed writes: the right status, and nothing lost. */
#include "program/solving.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void bad_usage_has_status_2_and_says_what_is_right(void **state) {
  (void)state;
  const char *const cases[][3] = {
      {"scene.txt", "--precondtioner=jacobi", "did you mean 'preconditioner'"},
      {"scene.txt", "--ouput=x", "did you mean 'output'"},
      {"scene.txt", "--normalise", "did you mean 'normalize'"},
      {"scene.txt", "--precision=fp16", "fp32"},
      {"scene.txt", "--eta=0,1", "eta"},
      {"scene.txt", "--num-iterations", "needs a value"},
      {"scene.txt", "other.txt", "one INPUT"},
      {"scene.txt", "--log=./scene.txt", "would replace the problem"},
      {"scene.txt", "--output=./never.json", "would replace the problem"},
      {"scene.txt", "--output=", "needs a path"},
      {"scene.txt", "--output=out.txt.xz", "cannot write xz files"},
      {"scene.txt", "--output=out.tar.gz", "cannot write tar files"},
      {"absent.txt", "--quiet", "absent.txt"},
      {"ladybug49", "--quiet", "did you mean 'ladybug-49'"},
      {"--quiet", "--quiet", "usage"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const Outcome outcome = run_solve("--log=never.json", cases[i][0], cases[i][1]);
    assert_exit(outcome, 2);
    assert_contains(outcome.err, cases[i][2]);
    assert_string_equal(outcome.out, "");
  }
  const Outcome pair =
      run_solve("scene.txt", "--linear-solver=cgnr", "--preconditioner=schur_jacobi");
  assert_exit(pair, 2);
  assert_contains(pair.err, "identity, jacobi");
  assert_false(path_exists("never.json"));
  assert_exit(run_sheaf("slove"), 2);
  assert_contains(run_sheaf("slove").err, "did you mean 'solve'");
  assert_contains(run_sheaf("help", "solve").out, "--linear-solver");
}

static void cuda_without_a_gpu_is_an_error(void **state) {
  (void)state;
  const char *program = program_under_test();
  const Outcome outcome = run_program("env", "CUDA_VISIBLE_DEVICES=-1", program, "solve",
                                      "scene.txt", "--backend=cuda", "--log=cuda.json");
  assert_exit(outcome, 2);
  assert_string_equal(text_in(must_load("cuda.json"), "status"), "unsupported");
  assert_contains(run_program("env", "CUDA_VISIBLE_DEVICES=-1", program, "solve", "scene.txt").out,
                  "backend=cpu");
}

static void an_infinite_cost_names_its_observation(void **state) {
  (void)state;
  scratch_write("flat.txt", replaced(SAMPLE_BAL, "0.5\n-2\n", "0.5\n8\n"));
  const Outcome outcome = run_solve("flat.txt", "--output", "never.txt");
  assert_exit(outcome, 2);
  assert_contains(outcome.err, "flat.txt: ");
  assert_contains(outcome.err, "observation 2");
  assert_false(path_exists("never.txt"));
}

static void an_infinite_cost_names_a_model_s_own_ids(void **state) {
  (void)state;
  scratch_write("flat/cameras.txt", "3 SIMPLE_PINHOLE 640 480 500 320 240\n");
  scratch_write("flat/images.txt", "17 1 0 0 0 0 0 1 3 a.jpg\n300 200 88 310 210 901\n"
                                   "42 1 0 0 0 1 0 0 3 b.jpg\n5 5 -1 330 220 88 340 230 901\n");
  scratch_write("flat/points3D.txt", "88 0 0 4 9 9 9 0 17 0 42 1\n901 1 1 0 9 9 9 0 17 1 42 2\n");
  const Outcome outcome = run_solve("flat");
  assert_exit(outcome, 2);
  assert_contains(outcome.err, "point 901 in image 42 (2D point 2)");
}

static void a_vast_header_is_refused_within_200_mb(void **state) {
  (void)state;
  if (run_program("sh", "-c", "ulimit -v 200000 && \"$0\" --version", program_under_test()).status)
    skip(); /* a sanitizer or the CUDA libraries alone map more */
  scratch_write("vast.txt", "900000000 900000000 2000000000\n0 0 1 1\n");
  const Outcome outcome =
      run_program("sh", "-c", "ulimit -v 200000 && exec \"$@\"", "sh", program_under_test(),
                  "solve", "--backend", backend, "vast.txt");
  assert_exit(outcome, 2);
  assert_contains(outcome.err, "vast.txt: line 2: the file ends early");
}

static void a_direct_solver_does_not_hang_under_a_cap(void **state) {
  (void)state;
  if (run_program("sh", "-c", "ulimit -v 200000 && \"$0\" --version", program_under_test()).status)
    skip();
  const Outcome outcome = run_program(
      "sh", "-c", "ulimit -v 200000 && exec timeout -s KILL 20 \"$@\"", "sh", program_under_test(),
      "solve", "--backend=cpu", "--num-threads=1", "--linear-solver=dense_schur", "scene.txt");
  assert_exit(outcome, 2);
  assert_contains(outcome.err, "MB of address space");
}

/* One unpreconditioned iteration a step makes this creep on for ever. */
static Started start_endless_solve(void) {
  const Started started = start_solve(
      "street.txt", "--output=street.txt", "--log=run.json", "--linear-solver=iterative_schur",
      "--preconditioner=identity", "--max-linear-solver-iterations=1", "--num-iterations=1000000",
      "--function-tolerance=0", "--parameter-tolerance=0", "--max-solver-time=100");
  await_text(started.out_path, "\n   2 ");
  return started;
}

static void ctrl_c_keeps_the_best_parameters_and_a_kill_the_old_ones(void **state) {
  (void)state;
  assert_exit(
      run_sheaf("datasets", "convert", "generated:street,cameras=100,points=1500", "street.txt"),
      0);
  const int signals[] = {SIGKILL, SIGINT, SIGTERM, SIGHUP};
  signal(SIGHUP, SIG_DFL); /* the tests may be under nohup, which children inherit */
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
    const double before = cost_of_file("street.txt");
    const Started started = start_endless_solve();
    kill(started.pid, signals[i]);
    const Outcome outcome = finish_program(started);
    const double after = cost_of_file("street.txt");
    if (signals[i] == SIGKILL) {
      assert_exit(outcome, 128 + SIGKILL);
      assert_near(after, before, 0);
      continue;
    }
    const json_t *log = log_after(outcome);
    assert_string_equal(text_in(log, "status"), "interrupted");
    assert_sound_history(log);
    assert_near(number_in(log, "final_cost"), after, 1e-9 * after);
    assert_true(after < before);
  }
}

/* A limit on the size of files fails a write part of the way through, as a full disk does. */
static Outcome solve_within_1_kb(const char *input, const char *flag, const char *path) {
  return run_program("sh", "-c", "ulimit -f 2 && exec \"$@\"", "sh", program_under_test(), "solve",
                     "--quiet", "--backend", backend, input, flag, path);
}

static void the_output_may_be_the_input_even_on_a_full_disk(void **state) {
  (void)state;
  const sheaf_format formats[] = {SHEAF_FORMAT_BAL, SHEAF_FORMAT_BUNDLER, SHEAF_FORMAT_COLMAP_TEXT,
                                  SHEAF_FORMAT_COLMAP_BINARY};
  for (int i = 0; i < 4; i++) {
    assert_true(make_folders("disk", NULL));
    must_convert("scene.txt", "disk/problem", formats[i]);
    assert_exit(run_program("cp", "-r", "disk", "backup"), 0);
    const Outcome full = solve_within_1_kb("disk/problem", "--output", "disk/problem");
    assert_exit(full, 1);
    assert_contains(full.err, "disk/problem");
    assert_exit(run_program("diff", "-r", "disk", "backup"), 0);

    const json_t *log = solved("disk/problem", "--output", "disk/problem");
    assert_near(cost_of_file("disk/problem"), number_in(log, "final_cost"), 1e-6);
    assert_int_equal(count_entries("disk"), 1);
    remove_tree("disk");
    remove_tree("backup");
  }
}

static void one_failed_write_does_not_cost_the_others(void **state) {
  (void)state;
  scratch_write("old.json", "{}");
  assert_exit(solve_within_1_kb("scene.txt", "--log", "old.json"), 1);
  assert_string_equal(scratch_read("old.json", NULL), "{}");

  const Outcome full = run_solve("scene.txt", "--output=/dev/full", "--log=kept.json");
  assert_exit(full, 1);
  assert_contains(full.err, "No space left");
  assert_exit(run_program("sh", "-c", "\"$@\" >/dev/full", "sh", program_under_test(), "solve",
                          "--backend", backend, "scene.txt", "--output=kept.txt"),
              1);
  assert_near(cost_of_file("kept.txt"), number_in(must_load("kept.json"), "final_cost"), 1e-6);
}

static void a_bad_destination_is_found_before_the_solve(void **state) {
  (void)state;
  const char *const flags[] = {"--output=absent/out.txt", "--log=absent/run.json", "--log=."};
  for (int i = 0; i < 3; i++) {
    const Outcome outcome = run_solve("scene.txt", flags[i]);
    assert_exit(outcome, 1);
    assert_string_equal(outcome.out, "");
  }
}

static void nothing_replaces_one_file_of_a_model(void **state) {
  (void)state;
  must_convert("scene.txt", "model", SHEAF_FORMAT_COLMAP_TEXT);
  assert_exit(run_program("cp", "-r", "model", "model-copy"), 0);
  assert_exit(run_solve("model", "--log=./model/cameras.txt"), 2);
  assert_exit(run_solve("model", "--output=model/points3D.txt"), 2);
  assert_exit(run_sheaf("datasets", "convert", "scene.txt", "model/images.txt"), 2);
  assert_exit(run_program("diff", "-r", "model", "model-copy"), 0);
  assert_exit(run_solve("model", "--output=unmade/", "--log=unmade/images.txt"), 2);
  assert_exit(run_solve("model", "--output=unmade/", "--log=unmade"), 2);
  assert_false(path_exists("unmade"));
}

static void the_log_may_lie_in_the_new_model(void **state) {
  (void)state;
  assert_exit(run_solve("scene.txt", "--output=new/", "--log=./new/run.json"), 0);
  assert_near(cost_of_file("new"), number_in(must_load("new/run.json"), "final_cost"), 1e-6);
  assert_exit(run_solve("scene.txt", "--output=file.txt", "--log=file.txt/run.json"), 2);

  assert_exit(run_program("env", "CUDA_VISIBLE_DEVICES=-1", program_under_test(), "solve",
                          "scene.txt", "--backend=cuda", "--output=failed/",
                          "--log=failed/run.json"),
              2);
  assert_string_equal(text_in(must_load("failed/run.json"), "status"), "unsupported");
}

static void standard_output_holds_the_file_alone(void **state) {
  (void)state;
  scratch_write("piped.json", run_solve("scene.txt", "--log", "-").out);
  const double cost = number_in(must_load("piped.json"), "final_cost");
  scratch_write("piped.txt", run_solve("scene.txt", "--output=/dev/stdout").out);
  assert_near(cost_of_file("piped.txt"), cost, 1e-6);
  assert_string_equal(run_sheaf("datasets", "convert", "scene.txt", "-").out,
                      scratch_read("scene.txt", NULL));
  assert_exit(run_solve("scene.txt", "--log=-", "--output=-"), 2);
  assert_false(path_exists("-"));
}

static void a_repeated_constant_frees_nothing(void **state) {
  (void)state;
  const json_t *log = solved("scene.txt", "--constant=focal", "--constant=poses");
  assert_string_equal(text_in(log, "options_given.constant"), "focal,poses");
  log = solved("scene.txt", "--constant=focal", "--constant=none");
  assert_string_equal(text_in(log, "options_given.constant"), "none");
}

/* OpenMP's runtime ends the program if it cannot start a thread, as with stacks this large. */
static void num_threads_also_binds_reading_and_writing(void **state) {
  (void)state;
  assert_exit(
      run_sheaf("datasets", "convert", "generated:orbit,cameras=10,points=8000", "wide.txt"), 0);
  assert_exit(run_program("env", "OMP_NUM_THREADS=4", "OMP_STACKSIZE=1000000G",
                          program_under_test(), "solve", "--backend", backend, "wide.txt",
                          "--num-threads=1", "--num-iterations=0", "--output=wide.txt"),
              0);
}

int main(int argc, char **argv) {
  if (!begin_tests(argc, argv)) return EXIT_SKIPPED;
  assert_exit(run_sheaf("datasets", "convert", SMALL_SCENE, "scene.txt"), 0);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bad_usage_has_status_2_and_says_what_is_right),
      cmocka_unit_test(cuda_without_a_gpu_is_an_error),
      cmocka_unit_test(an_infinite_cost_names_its_observation),
      cmocka_unit_test(an_infinite_cost_names_a_model_s_own_ids),
      cmocka_unit_test(a_vast_header_is_refused_within_200_mb),
      cmocka_unit_test(a_direct_solver_does_not_hang_under_a_cap),
      cmocka_unit_test(ctrl_c_keeps_the_best_parameters_and_a_kill_the_old_ones),
      cmocka_unit_test(the_output_may_be_the_input_even_on_a_full_disk),
      cmocka_unit_test(one_failed_write_does_not_cost_the_others),
      cmocka_unit_test(a_bad_destination_is_found_before_the_solve),
      cmocka_unit_test(nothing_replaces_one_file_of_a_model),
      cmocka_unit_test(the_log_may_lie_in_the_new_model),
      cmocka_unit_test(standard_output_holds_the_file_alone),
      cmocka_unit_test(a_repeated_constant_frees_nothing),
      cmocka_unit_test(num_threads_also_binds_reading_and_writing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
