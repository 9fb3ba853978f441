/* Every valid configuration reaches the optimum of three kinds of scene. With `brief` after the
 * back end's name, each method takes two short steps with one kind of Jacobian and precision, which
 * is quick enough for compute-sanitizer. */
#include "support/scenes.h"
#include "support/testing.h"

#include <stdio.h>
#include <string.h>

typedef struct Kind {
  SceneRecipe recipe;
  const char *options;
} Kind;

static const Kind KINDS[] = {
    {{.poses = 6, .points = 45}, ""},
    {{.poses = 7,
      .points = 40,
      .cameras = 3,
      .model = SHEAF_CAMERA_SIMPLE_RADIAL,
      .outliers = 0.03},
     "loss=soft_l1 loss_scale=2"},
    {{.poses = 8, .points = 50, .cameras = 5, .model = MIXED_MODELS}, "constant=distortion"},
};

static bool is_brief;

static const char *const *choices_of(const char *name) {
  size_t i = 0;
  while (strcmp(sheaf_option_at(i)->name, name)) i++;
  return sheaf_option_at(i)->choices;
}

static sheaf_problem *scene_of(const Kind *kind) {
  SceneRecipe recipe = kind->recipe;
  recipe.noise = 0.5;
  recipe.disturbance = 1;
  recipe.seed = 7;
  sheaf_problem *problem = make_scene(recipe);
  for (int part = 0; part < 3 && recipe.cameras; part++)
    assert_int_equal(sheaf_problem_set_constant(problem, part, 2, true, NULL), SHEAF_OK);
  return problem;
}

static double final_cost(const Kind *kind, const char *options) {
  sheaf_problem *problem = scene_of(kind);
  sheaf_solver *solver = make_solver(problem, "%s %s", kind->options, options);
  const sheaf_summary *summary = solve_checked(solver);
  const double cost = summary->final_cost;
  assert_true(cost < summary->initial_cost);
  if (!strstr(kind->options, "loss")) assert_near(plain_cost_of(problem) / cost, 1, 1e-9);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return cost;
}

typedef struct Tally {
  const Kind *kind;
  double best;
  int runs, misses;
} Tally;

static void run_method(Tally *tally, const char *method) {
  sheaf_options *options = make_options("%s", method);
  const bool is_valid = sheaf_options_check(options, NULL) == SHEAF_OK;
  sheaf_options_free(options);
  if (!is_valid) return;
  for (const char *const *jacobian = choices_of("jacobian") + 1; *jacobian; jacobian++)
    for (const char *const *precision = choices_of("precision") + 1; *precision; precision++) {
      const int run = tally->runs++;
      if (is_brief && run % 9 != (run / 9 + 4 * (tally->kind - KINDS)) % 9) continue;
      const double allowed = strcmp(*precision, "bf16") ? 1e-3 : 2e-2;
      char text[500];
      snprintf(text, sizeof text, "%s jacobian=%s precision=%s target_cost=%.17g %s", method,
               *jacobian, *precision, tally->best * (1 + allowed / 2),
               is_brief ? "num_iterations=2 max_linear_solver_iterations=2" : "");
      const double gap = final_cost(tally->kind, text) / tally->best - 1;
      if (gap > -1e-6 && (is_brief || gap <= allowed)) continue;
      tally->misses++;
      print_error("%s %s: %.2g above the optimum\n", tally->kind->options, text, gap);
    }
}

static void run_preconditioners(Tally *tally, const char *solver) {
  const bool takes_one = !strcmp(solver, "iterative_schur") || !strcmp(solver, "cgnr");
  for (const char *const *name = choices_of("preconditioner"); *name; name++)
    for (int variant = 0; variant < (strncmp(*name, "cluster", 7) ? 2 : 4); variant++) {
      char method[300];
      snprintf(method, sizeof method,
               "linear_solver=%s preconditioner=%s explicit_schur_complement=%s "
               "visibility_clustering=%s",
               solver, *name, variant % 2 ? "true" : "false",
               choices_of("visibility_clustering")[variant / 2]);
      if (takes_one != !strcmp(*name, "auto")) run_method(tally, method);
    }
}

static void every_configuration_converges(void **state) {
  const Kind *kind = *state;
  Tally tally = {kind,
                 final_cost(kind, "backend=cpu preset=ceres preconditioner=schur_jacobi eta=1e-8 "
                                  "function_tolerance=1e-12 num_iterations=300"),
                 0, 0};
  for (const char *const *solver = choices_of("linear_solver") + 1; *solver; solver++)
    run_preconditioners(&tally, *solver);
  assert_int_equal(tally.misses, 0);
  /* 9 ways to precondition S, implicit and explicit; 3 for cgnr; 3 other solvers. */
  assert_int_equal(tally.runs, (2 * 9 + 3 + 3) * 3 * 3);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  is_brief = argc > 2 && !strcmp(argv[2], "brief");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(every_configuration_converges, (void *)&KINDS[0]),
      cmocka_unit_test_prestate(every_configuration_converges, (void *)&KINDS[1]),
      cmocka_unit_test_prestate(every_configuration_converges, (void *)&KINDS[2]),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
