/* Plans as people type them. */
#include "sweep/plan.h"
#include "sweep/schedule.h"
#include "sweep/sweeps.h"

#include <string.h>

/* All that a plan means, as text; or its error. */
static const char *meaning_of_file(const char *path) {
  Plan plan;
  sheaf_error error;
  if (!plan_load(&(PlanRequest){.name = path}, &plan, &error))
    return pool_text(&scratch_pool, "%s", error.message);
  char *text = text_format("%d x %g s:", plan.repeats, plan.timeout);
  for (size_t i = 0; i < plan.problem_count; i++)
    text_append(&text, " <%s>", plan.problems[i].name);
  for (size_t i = 0; i < plan.configuration_count; i++) {
    const PlanConfiguration *configuration = &plan.configurations[i];
    text_append(&text, "\n%s%s", configuration->label, configuration->impossible ? " !" : "");
    for (size_t k = 0; k < configuration->flags.count; k++)
      text_append(&text, " %s", configuration->flags.items[k]);
  }
  plan_free(&plan);
  return pool_keep(&scratch_pool, text);
}

static const char *meaning(const char *text) {
  write_file("p.ini", text);
  return meaning_of_file("p.ini");
}

static void every_way_of_typing_means_the_same(void **state) {
  (void)state;
  write_file("my problem.txt", "");
  static const char *const PLANS[] = {
      "[sweep]\nproblems = ladybug-49 \"my problem.txt\"\nrepeats = 3\ntimeout = 60\n"
      "[schur]\npreconditioner = jacobi schur_jacobi\nprecision = fp64 fp32\n",
      /* From Notepad. */
      "\xEF\xBB\xBF[sweep]\r\nproblems = ladybug-49 'my problem.txt'\r\nrepeats = 3\r\n"
      "timeout = 60\r\n\r\n[schur]\r\npreconditioner = jacobi schur_jacobi\r\n"
      "precision = fp64 fp32",
      "# mine\n[Sweep] ; all\nPROBLEMS = Ladybug-49, \"my problem.txt\" # two\nRepeats: 3\n"
      "timeout=6e1 ; a minute\n; next\n[ schur ]\nPreconditioner = JACOBI,schur-jacobi,\n"
      "precision = \"FP64\" , 'fp32'\n",
      "[schur]\n\tpreconditioner =\n\t\tjacobi\n\t\t; none\n\t\tschur_jacobi\n"
      "\tprecision = fp64 fp32\n  [sweep]\n  problems = ladybug-49\n    \"my problem.txt\"\n"
      "    ladybug-49\n  repeats = 3\n  timeout = 60.0\n",
  };
  for (size_t i = 0; i < COUNT_OF(PLANS); i++)
    assert_string_equal(meaning(PLANS[i]),
                        "3 x 60 s: <ladybug-49> <my problem.txt>\n"
                        "schur: jacobi fp64 --preconditioner=jacobi --precision=fp64\n"
                        "schur: jacobi fp32 --preconditioner=jacobi --precision=fp32\n"
                        "schur: schur_jacobi fp64 --preconditioner=schur_jacobi --precision=fp64\n"
                        "schur: schur_jacobi fp32 --preconditioner=schur_jacobi --precision=fp32");
}

static void commas_join_sets_and_recipes(void **state) {
  (void)state;
  assert_string_equal(meaning("[sweep]\nproblems = generated:orbit, cameras=4,Points=9, final-93\n"
                              "constant = focal, distortion points\n"),
                      "5 x 600 s: <generated:orbit,cameras=4,Points=9> <final-93>\n"
                      "default: constant=focal,distortion --constant=focal,distortion\n"
                      "default: constant=points --constant=points");
}

static void groups_override_the_sweep_and_keep_impossible_cells(void **state) {
  (void)state;
  assert_string_equal(meaning("[sweep]\nproblems = final-93\nlinear_solver = cgnr\n"
                              "[a]\npreconditioner = jacobi schur_jacobi\n"
                              "[b]\nlinear_solver = dense_schur\n"),
                      "5 x 600 s: <final-93>\n"
                      "a: jacobi --linear_solver=cgnr --preconditioner=jacobi\n"
                      "a: schur_jacobi ! --linear_solver=cgnr --preconditioner=schur_jacobi\n"
                      "b --linear_solver=dense_schur");
}

static void a_long_line_loses_nothing(void **state) {
  (void)state;
  char *text = text_copy("[sweep]\nproblems =");
  for (int i = 0; i < 2000; i++) text_append(&text, " " TINY "%d", i);
  assert_contains(meaning(pool_keep(&scratch_pool, text)), "seed=1999>\ndefault");
}

static void paths_start_at_the_plan(void **state) {
  (void)state;
  assert_true(make_folders("plans/data", NULL));
  write_file("plans/data/a.txt", "");
  write_file("plans/p.ini", "[sweep]\nproblems = data/a.txt\n");
  assert_string_equal(meaning_of_file("plans/p.ini"), "5 x 600 s: <data/a.txt>\ndefault");

  write_file("plans/p.ini", "[sweep]\nproblems = generated:like=data/a.txt,cameras=4,points=2e3\n");
  Plan plan;
  assert_true(plan_load(&(PlanRequest){.name = "plans/p.ini"}, &plan, NULL));
  assert_true(text_ends_with(plan.problems[0].input, "/plans/data/a.txt,cameras=4,points=2e3"));
  assert_near(plan.problems[0].size, 2000, 0);
  plan_free(&plan);
  assert_int_equal(run_sheaf("sweep", "plans/p.ini", "--dry-run", "--root=nowhere"), 2);
}

static void paths_mean_what_they_do_in_a_shell(void **state) {
  (void)state;
  assert_true(make_folders("my [plans]/data", NULL));
  write_file("my [plans]/data/b, 2.txt", "");
  write_file("my [plans]/data/a.txt", "");
  write_file("c.txt", "");
  write_file("d?.bal", "");
  write_file("dd.bal", "");
  write_file("e.gz", "");
  setenv("HOME", pool_keep(&scratch_pool, realpath(".", NULL)), 1);
  write_file("my [plans]/p.ini", "[sweep]\nproblems = data/*.txt ~/c.txt d?.bal ~/*.gz *.bal\n");
  assert_string_equal(
      meaning_of_file("my [plans]/p.ini"),
      "5 x 600 s: <data/a.txt> <data/b, 2.txt> <~/c.txt> <d?.bal> <~/e.gz> <dd.bal>\ndefault");
  assert_int_equal(run_sheaf("sweep", "ci", "--dry-run", "--problems", "my [plans]/data/b, 2.txt"),
                   0);
  assert_holds("said", "my [plans]/data/b, 2.txt\tdefault");
}

static void mistakes_are_named_with_their_line(void **state) {
  (void)state;
#define HEAD "[sweep]\nproblems = ladybug-49\n"
  static const char *const CASES[][3] = {
      {HEAD "[a]\nprecondtioner = jacobi\n", "p.ini:4: ", "did you mean 'preconditioner'"},
      {HEAD "repeat = 3\n", "p.ini:3: ", "did you mean 'repeats'"},
      {HEAD "precision = fp64\n  fp23\n", "p.ini:4: ", "fp32"},
      {"[sweep]\nproblems = ladybug49\n", "p.ini:2: ", "did you mean 'ladybug-49'"},
      {"[sweep]\nproblems = my problem.txt\n", "p.ini:2: ", "needs quotes"},
      {"[sweep]\nproblems = \"my problem.txt\n", "p.ini:2: ", "not closed"},
      {"[sweep]\nproblems = /dev/null\n", "p.ini:2: ", "must be a file"},
      {HEAD "  */a*\n", "p.ini:3: ", "more than one part"},
      {HEAD "  *.bal\n", "p.ini:3: ", "no file matches"},
      {HEAD "  generated:stret,cameras=4,points=9\n", "p.ini:3: ", "street"},
      {HEAD "  generated:street,cameras=4\n", "p.ini:3: ", "cameras and points"},
      {HEAD "published = ceres\n", "p.ini:3: ", "'ceres-cgnr'"},
      {HEAD "eta = 0,1\n", "p.ini:3: ", "one number or two"},
      {HEAD "num_iterations = 1,000\n", "p.ini:3: ", "one number or two"},
      {HEAD "repeats = 0\n", "p.ini:3: ", "from 1 to"},
      {HEAD "timeout = 5 min\n", "p.ini:3: ", "seconds"},
      {HEAD "warmup = 2\n", "p.ini:3: ", "cell, problem or none"},
      {HEAD "format = 2\n", "p.ini:3: ", "format 1"},
      {HEAD "eta =\n", "p.ini:3: ", "no value"},
      {HEAD "eta = 0.1\neta = 0.2\n", "p.ini:4: ", "already set on line 3"},
      {HEAD "precision = fp32 FP32\n", "p.ini:1: ", "twice"},
      {HEAD "[a]\n[A]\n", "p.ini:4: ", "already on line 3"},
      {HEAD "[a\n", "p.ini:3: ", "']'"},
      {HEAD "[a]\nrepeats = 2\n", "p.ini:4: ", "belongs in [sweep]"},
      {HEAD "trafalgar-21\n", "p.ini:3: ", "indented"},
      {HEAD "title = caf\xE9\n", "p.ini:3: ", "UTF-8"},
      {HEAD "baseline = shur\n[schur]\n", "p.ini:3: ", "'schur'"},
      {HEAD "target_gap = 1%\ntarget_cost = 5\n", "p.ini:4: ", "both"},
      {HEAD "peer.mode = fast\n", "p.ini:3: ", "needs solver"},
      {HEAD "solver = command\ncommand = x {input} {log}\n", "p.ini:4: ", "{output}"},
      {HEAD PEER " {stepz}\n", "p.ini:4: ", "{stepz}"},
      {"repeats = 3\n", "p.ini:1: ", "before [sweep]"},
      {"", "p.ini:1: ", "problems"},
      {"[sweep]\nproblems = all\n[a]\neta = 1 2 3 4 5 6\nloss_scale = 1 2 3 4 5 6\n"
       "num_threads = 1 2 3 4 5 6\nnum_iterations = 1 2 3 4 5 6\n",
       "p.ini:3: ", "more than 100000 cells"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    const char *message = meaning(CASES[i][0]);
    if (!text_starts_with(message, CASES[i][1]) || !strstr(message, CASES[i][2]))
      fail_msg("%s\ngave: %s", CASES[i][0], message);
  }
  assert_contains(meaning_of_file("/dev/zero"), "may have 1048576 bytes");
  assert_int_equal(run_sheaf("sweep", "p.ini", "--out", "s"), 2);
  assert_false(path_exists("s"));
}

static void shipped_plans_have_only_possible_cells(void **state) {
  (void)state;
  assert_non_null(SHIPPED_PLANS[0].name);
  for (const ShippedPlan *plan = SHIPPED_PLANS; plan->name; plan++) {
    assert_int_equal(run_sheaf("sweep", (char *)plan->name, "--dry-run"), 0);
    assert_holds("said", "(0 unsupported)");
  }
}

static void shards_are_balanced_by_size(void **state) {
  (void)state;
  Plan plan;
  assert_true(plan_load(&(PlanRequest){.name = "ci", .problems = "all"}, &plan, NULL));
  assert_int_equal(plan.problem_count, 98);
  const int *shards = pool_keep(&scratch_pool, assign_shards(&plan, 4));
  double loads[4] = {0};
  for (size_t i = 0; i < plan.problem_count; i++) loads[shards[i] - 1] += plan.problems[i].size;
  for (int i = 1; i < 4; i++) assert_near(loads[i] / loads[0], 1, 0.05);
  plan_free(&plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(every_way_of_typing_means_the_same),
      scratch_test(commas_join_sets_and_recipes),
      scratch_test(groups_override_the_sweep_and_keep_impossible_cells),
      scratch_test(a_long_line_loses_nothing),
      scratch_test(paths_start_at_the_plan),
      scratch_test(paths_mean_what_they_do_in_a_shell),
      scratch_test(mistakes_are_named_with_their_line),
      scratch_test(shipped_plans_have_only_possible_cells),
      scratch_test(shards_are_balanced_by_size),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
