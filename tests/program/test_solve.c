#include "program/solving.h"

#include <stdlib.h>
#include <string.h>

static void the_log_has_every_key_and_the_output_every_digit(void **state) {
  (void)state;
  const json_t *log = solved("scene.txt", "--output", "out.txt");
  assert_costs(log, cost_of_file("scene.txt"), NAN);
  assert_near(number_in(log, "format"), 1, 0);
  assert_string_equal(text_in(log, "status"), "converged");
  assert_string_equal(text_in(log, "problem.name"), "scene.txt");
  assert_memory_equal(text_in(log, "problem.sha256"), run_program("sha256sum", "scene.txt").out,
                      64);
  const char *const positive[] = {"problem.cameras", "problem.points", "problem.observations",
                                  "seconds.read",    "seconds.setup",  "seconds.solve",
                                  "peak_host_bytes"};
  for (int i = 0; i < 7; i++) assert_true(number_in(log, positive[i]) > 0);
  const bool gpu = !strcmp(backend, "cuda");
  assert_int_equal(number_in(log, "peak_device_bytes") > 0, gpu);
  assert_int_equal(*text_in(log, "environment.gpu") != 0, gpu);
  assert_int_equal(*text_in(log, "environment.driver") != 0, gpu);
  assert_true(*text_in(log, "environment.commit") && *text_in(log, "environment.cpu"));
  for (size_t i = 0; sheaf_option_at(i); i++) {
    const char *value = json_string_value(member(member(log, "options"), sheaf_option_at(i)->name));
    if (value && !strcmp(value, "auto")) fail_msg("%s is still auto", sheaf_option_at(i)->name);
  }
  const json_t *step = json_array_get(member(log, "iterations"), 1);
  assert_true(json_is_boolean(member(step, "accepted")));
  assert_true(number_in(step, "radius") > 0 && number_in(step, "linear_iterations") >= 0);

  const json_t *again = solved("out.txt", "--num-iterations=0", "--output=same.txt");
  assert_near(number_in(again, "verified_cost"), number_in(log, "verified_cost"), 0);
  assert_same_bytes("out.txt", "same.txt");
}

static void prints_a_table_and_a_summary_unless_quiet(void **state) {
  (void)state;
  const Outcome outcome = run_solve("scene.txt", "--loss", "Huber");
  const char *const parts[] = {"cost_change", "tr_radius", "\n   1 ",      "1,000 observations",
                               "loss=huber",  "RMS error", "Median error", "rejected",
                               "Peak memory", "converged"};
  for (int i = 0; i < 10; i++) assert_contains(outcome.out, parts[i]);
  assert_string_equal(outcome.err, "");
  assert_string_equal(run_solve("scene.txt", "--quiet").out, "");
}

/* With noise s on m numbers and n free parameters, the optimum is near s^2 (m - n) / 2. */
static void generated_scenes_end_at_their_noise(void **state) {
  (void)state;
  const char *const scenes[] = {"generated:orbit,cameras=40,points=2000",
                                "generated:street,cameras=40,points=2000",
                                "generated:aerial,cameras=40,points=2000"};
  const double expected = 0.25 * (2 * 10000 - (9 * 40 + 3 * 2000 - 7)) / 2;
  for (int i = 0; i < 3; i++)
    assert_near(number_in(solved(scenes[i]), "final_cost"), expected, 0.04 * expected);
}

static void each_way_to_stop_has_its_status(void **state) {
  (void)state;
  const json_t *brief = solved("scene.txt", "--num-iterations", "1");
  assert_string_equal(text_in(brief, "status"), "iteration_limit");
  assert_int_equal(json_array_size(member(brief, "iterations")), 2);
  const json_t *aimed = solved("scene.txt", "--target-cost", "500");
  assert_string_equal(text_in(aimed, "status"), "target_reached");
  assert_true(number_in(aimed, "final_cost") <= 500);
  assert_string_equal(text_in(solved("scene.txt", "--max-solver-time", "1e-9"), "status"),
                      "time_limit");
}

static void every_loss_is_verified(void **state) {
  (void)state;
  const char *const losses[] = {"huber", "soft_l1", "cauchy"};
  for (int i = 0; i < 3; i++) {
    const json_t *log = solved("scene.txt", "--loss", losses[i], "--loss-scale=0.7");
    assert_sound_history(log);
    assert_true(number_in(log, "initial_cost") < cost_of_file("scene.txt") / 2);
  }
}

static void flags_may_be_spelt_in_any_way(void **state) {
  (void)state;
  const json_t *a = solved("scene.txt", "--linear-solver", "iterative_schur", "--eta", "0.01",
                           "--normalize", "--point-sigma", "0.1");
  const json_t *b = solved("--linear_solver=ITERATIVE-SCHUR", "--point_sigma=1e-1", "--eta=1e-2",
                           "--normalize", "TRUE", "--", "scene.txt");
  assert_true(json_equal(member(a, "options"), member(b, "options")));
  assert_true(json_equal(member(a, "final_cost"), member(b, "final_cost")));
  assert_string_equal(text_in(b, "problem.preparation"),
                      "normalize=true,point_sigma=0.1,random_seed=0");
}

static void reads_and_writes_pipes(void **state) {
  (void)state;
  const json_t *direct = solved("scene.txt", "--output", "direct.txt");
  const char *pipeline = "gzip <scene.txt | \"$@\" - --quiet --output /dev/stdout | cat >piped.txt";
  const json_t *piped = log_after(run_program("sh", "-c", pipeline, "sh", program_under_test(),
                                              "solve", "--backend", backend, "--log=run.json"));
  assert_same_bytes("piped.txt", "direct.txt");
  assert_string_equal(text_in(piped, "problem.content_sha256"),
                      text_in(direct, "problem.content_sha256"));
}

static void an_output_in_another_format_names_its_losses(void **state) {
  (void)state;
  must_convert("scene.txt", "model", SHEAF_FORMAT_COLMAP_TEXT);
  assert_contains(run_solve("model", "--output", "flat.txt").err, "lost in flat.txt: ");
  assert_string_equal(run_solve("model", "--output", "cloud.ply").err, "");
  assert_contains(scratch_read("cloud.ply", NULL), "element vertex 208");
}

int main(int argc, char **argv) {
  if (!begin_tests(argc, argv)) return EXIT_SKIPPED;
  assert_exit(run_sheaf("datasets", "convert", SMALL_SCENE, "scene.txt"), 0);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_log_has_every_key_and_the_output_every_digit),
      cmocka_unit_test(prints_a_table_and_a_summary_unless_quiet),
      cmocka_unit_test(generated_scenes_end_at_their_noise),
      cmocka_unit_test(each_way_to_stop_has_its_status),
      cmocka_unit_test(every_loss_is_verified),
      cmocka_unit_test(flags_may_be_spelt_in_any_way),
      cmocka_unit_test(reads_and_writes_pipes),
      cmocka_unit_test(an_output_in_another_format_names_its_losses),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
