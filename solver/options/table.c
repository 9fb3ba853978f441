#include "options/table.h"

#include <float.h>

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ROW(name, type, value, choices, help, lowest, highest, ceres)                              \
  {                                                                                                \
    {#name, SHEAF_OPTION_##type, value, choices, help}, offsetof(Settings, name), lowest, highest, \
        ceres                                                                                      \
  }
#define CHOICE(name, value, ceres, choices, help)                                                  \
  ROW(name, CHOICE, value, choices, help, 0, 0, ceres)
#define BOOLEAN(name, help) ROW(name, BOOLEAN, "false", CHOICES("false", "true"), help, 0, 0, NULL)
#define INTEGER(name, value, ceres, lowest, highest, help)                                         \
  ROW(name, INTEGER, value, NULL, help, lowest, highest, ceres)
#define NUMBER(name, value, ceres, lowest, highest, help)                                          \
  ROW(name, NUMBER, value, NULL, help, lowest, highest, ceres)

static const char *const PRECONDITIONERS[] = {"auto",
#define PRECONDITIONER(name, solvers) #name,
#include "preconditioners/preconditioners.def"
#undef PRECONDITIONER
                                              NULL};

static const Option OPTIONS[] = {
    CHOICE(backend, "auto", NULL, CHOICES("auto", "cuda", "cpu"),
           "where to solve; auto takes a GPU if there is one"),
    INTEGER(device, "0", NULL, 0, 1023, "which GPU"),
    INTEGER(num_threads, "0", NULL, 0, 1024, "CPU threads; 0 takes all cores"),
    CHOICE(
        linear_solver, "auto", NULL,
        CHOICES("auto", "iterative_schur", "cgnr", "dense_schur", "sparse_schur", "power_series"),
        "how each step is computed"),
    CHOICE(preconditioner, "auto", NULL, PRECONDITIONERS, "for iterative_schur and cgnr"),
    BOOLEAN(explicit_schur_complement, "form the reduced camera matrix for iterative_schur"),
    CHOICE(visibility_clustering, "canonical_views", NULL,
           CHOICES("canonical_views", "single_linkage"), "for the cluster preconditioners"),
    CHOICE(jacobian, "auto", NULL, CHOICES("auto", "recompute", "blocks", "csr"),
           "recomputed in every product, or stored"),
    CHOICE(precision, "auto", NULL, CHOICES("auto", "fp64", "fp32", "bf16"),
           "of the linear algebra; parameters and costs are always doubles"),
    INTEGER(num_iterations, "100", "50", 0, 1e9, "most steps, taken or rejected"),
    NUMBER(max_solver_time, "1e9", NULL, 0, DBL_MAX, "stop after this many seconds"),
    NUMBER(target_cost, "0", NULL, 0, DBL_MAX, "stop at or below this cost; 0 for no target"),
    NUMBER(function_tolerance, "1e-6", NULL, 0, DBL_MAX,
           "stop when a step changes the cost by less than this share"),
    NUMBER(gradient_tolerance, "1e-10", NULL, 0, DBL_MAX,
           "stop when no entry of the gradient is larger"),
    NUMBER(parameter_tolerance, "1e-14", "1e-8", 0, DBL_MAX,
           "stop when a step is shorter than this share of the parameters"),
    NUMBER(eta, "0.2", "0.1", 0, 1e9, "the linear solver's tolerance; smaller is tighter"),
    INTEGER(max_linear_solver_iterations, "500", "500", 1, 1e9, "most linear iterations a step"),
    INTEGER(max_num_spse_iterations, "5", NULL, 1, 1000,
            "highest power in the power-series preconditioner"),
    NUMBER(subset_share, "0.8", NULL, 0, 1,
           "share of each track that the subset preconditioner draws; a point keeps two"),
    NUMBER(initial_trust_region_radius, "1e4", "1e4", 1e-32, 1e16,
           "the inverse of the first step's damping"),
    INTEGER(point_iterations, "5", "0", 0, 100, "most point-only refinements after each step"),
    CHOICE(loss, "trivial", NULL, CHOICES("trivial", "huber", "soft_l1", "cauchy"), "robust loss"),
    NUMBER(loss_scale, "1", NULL, 1e-100, 1e100, "where the loss sets in, in pixels"),
    ROW(constant, SET, "auto",
        CHOICES("auto", "none", "intrinsics", "focal", "principal_point", "distortion", "poses",
                "points"),
        "groups to hold fixed, beside the principal point; none frees that too", 0, 0, NULL),
    BOOLEAN(refine_principal_point, "free the principal point, which is otherwise held"),
    CHOICE(preset, "none", NULL, CHOICES("none", "ceres"),
           "ceres takes Ceres Solver's steps, with its defaults"),
    BOOLEAN(trace, "time every pass by itself and record its spans; slows small solves"),
    CHOICE(forcing, "auto", NULL, CHOICES("auto", "constant", "adaptive"),
           "adaptive varies the linear tolerance about eta, and guesses a last CG iteration"),
};

_Static_assert(sizeof OPTIONS / sizeof *OPTIONS <= MAX_OPTIONS, "raise MAX_OPTIONS");

const Option *option_at(size_t index) {
  return index < sizeof OPTIONS / sizeof *OPTIONS ? &OPTIONS[index] : NULL;
}

const sheaf_option_info *sheaf_option_at(size_t index) {
  const Option *option = option_at(index);
  return option ? &option->info : NULL;
}
