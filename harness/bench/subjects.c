#include "bench/subjects.h"

#include "backend/peak.h"
#include "datasets/input.h"
#include "jacobian/recompute.h"
#include "minimizer/solver.h"
#include "scene/traffic.h"
#include "support/error.h"

#include <stdlib.h>
#include <sys/stat.h>

static const double LAMBDA = 1e-4;
enum { COPY_BYTES = 1 << 29, PEAK_TEAMS = 1 << 15 };

struct Bench {
  const char *name;
  Input input;
  sheaf_solver *solver;
  Scene *scene;
  System *system;
  char *spare; /* twice COPY_BYTES */
};

void bench_close(Bench *bench) {
  sheaf_solver_free(bench->solver);
  input_free(&bench->input);
  free(bench);
}

Bench *bench_open(const char *input, const sheaf_options *options, sheaf_error *error) {
  Bench *bench = calloc(1, sizeof *bench);
  if (!bench) fail_host_memory(error, sizeof *bench, "a benchmark");
  if (!bench || !input_load(&bench->input, input, NULL, false, error)) {
    free(bench);
    return NULL;
  }
  bench->name = input;
  if (sheaf_solver_create(bench->input.problem, options, &bench->solver, error) != SHEAF_OK) {
    bench_close(bench);
    return NULL;
  }
  Engine *engine = &bench->solver->engine;
  bench->scene = &engine->scene;
  bench->system = &engine->system;
  bench->spare = backend_zeros(&engine->backend, 2, COPY_BYTES);
  /* One real step fills every buffer with numbers of the right kind. */
  engine_evaluate(engine);
  if (!backend_failed(&engine->backend)) system_scale_columns(bench->system);
  engine_try_step(engine, LAMBDA, true);
  engine_evaluate(engine);
  phases_settle(&bench->solver->phases);
  return bench;
}

int64_t bench_observations(const Bench *bench) { return bench->scene->layout.observations; }

const sheaf_options *bench_options(const Bench *bench) { return &bench->solver->options; }

static Measurement copy(Bench *bench) {
  backend_copy(bench->scene->backend, bench->spare + COPY_BYTES, bench->spare, COPY_BYTES);
  return (Measurement){.bytes = 2.0 * COPY_BYTES};
}

static Measurement arithmetic(Bench *bench) {
  Backend *backend = bench->scene->backend;
  multiply_and_add(backend, PEAK_TEAMS, &(Peak){0.5, (void *)bench->spare});
  return (Measurement){.flops = (double)PEAK_TEAMS * backend->lanes * PEAK_FLOPS_A_LANE};
}

static Measurement evaluation(Bench *bench) {
  scene_evaluate(bench->scene, 0);
  return (Measurement){.bytes = evaluation_bytes(bench->scene, false, false)};
}

static Measurement damping(Bench *bench) {
  scene_damp_points(bench->scene, LAMBDA);
  return (Measurement){.bytes = damping_bytes(bench->scene)};
}

static Measurement block_sums(Bench *bench) {
  const System *system = bench->system;
  system->kind->sum_blocks(system->jacobian, true, system->sums);
  return (Measurement){.bytes = block_sum_bytes(bench->scene, true)};
}

static Measurement by_point(Bench *bench) {
  recompute_pass_by_point(bench->system->jacobian);
  return (Measurement){.bytes = point_pass_bytes(bench->scene)};
}

static Measurement by_view(Bench *bench) {
  const RecomputePass pass = recompute_pass(bench->system->jacobian);
  view_pass(bench->scene->backend, bench->scene->layout.runs, &pass);
  return (Measurement){.bytes = view_pass_bytes(bench->scene)};
}

static Measurement schur_product(Bench *bench) {
  const System *system = bench->system;
  system->kind->schur_product(system->jacobian, system->step, (void *)bench->spare);
  return (Measurement){.bytes = point_pass_bytes(bench->scene) + view_pass_bytes(bench->scene)};
}

static const struct {
  const char *name;
  Measurement (*run)(Bench *); /* NULL for the parser, which runs on the host */
} SUBJECTS[] = {
    {"copy", copy},           {"arithmetic", arithmetic},       {"evaluate", evaluation},
    {"damp_points", damping}, {"sum_blocks", block_sums},       {"point_pass", by_point},
    {"view_pass", by_view},   {"schur_product", schur_product}, {"parse", NULL}};

const char *subject_name(size_t subject) {
  return subject < sizeof SUBJECTS / sizeof *SUBJECTS ? SUBJECTS[subject].name : NULL;
}

static sheaf_status parse(const char *path, Measurement *out, sheaf_error *error) {
  struct stat file;
  if (stat(path, &file) || !S_ISREG(file.st_mode))
    return fail(error, SHEAF_UNSUPPORTED, "the input is no file");
  sheaf_problem *problem = NULL;
  const double began = host_seconds();
  TRY(sheaf_problem_read(path, &problem, error));
  *out = (Measurement){host_seconds() - began, (double)file.st_size, 0};
  sheaf_problem_free(problem);
  return SHEAF_OK;
}

sheaf_status measure_subject(Bench *bench, size_t subject, Measurement *out, sheaf_error *error) {
  if (!SUBJECTS[subject].run) return parse(bench->name, out, error);
  Backend *backend = bench->scene->backend;
  TRY(backend_status(backend, error));
  if (bench->system->kind != &recompute_jacobian)
    return fail(error, SHEAF_UNSUPPORTED, "the kernels timed are those of jacobian recompute");
  const int64_t before = backend_mark(backend);
  *out = SUBJECTS[subject].run(bench);
  const int64_t after = backend_mark(backend);
  backend_wait(backend, after);
  out->seconds = backend_seconds(backend, before, after);
  return backend_status(backend, error);
}
