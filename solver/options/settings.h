/* The options as the solver reads them. Each enum follows its option's choices in table.c. */
#pragma once

#include <sheaf/sheaf.h>

enum { BACKEND_AUTO, BACKEND_CUDA, BACKEND_CPU };
enum {
  SOLVER_AUTO,
  SOLVER_ITERATIVE_SCHUR,
  SOLVER_CGNR,
  SOLVER_DENSE_SCHUR,
  SOLVER_SPARSE_SCHUR,
  SOLVER_POWER_SERIES,
  SOLVER_COUNT
};
enum { PRECONDITIONER_AUTO }; /* the others count on in the order of preconditioners.def */
enum { CLUSTERING_CANONICAL_VIEWS, CLUSTERING_SINGLE_LINKAGE };
enum { JACOBIAN_AUTO, JACOBIAN_RECOMPUTE, JACOBIAN_BLOCKS, JACOBIAN_CSR, JACOBIAN_COUNT };
enum { PRECISION_AUTO, PRECISION_FP64, PRECISION_FP32, PRECISION_BF16 };
enum { FORCING_AUTO, FORCING_CONSTANT, FORCING_ADAPTIVE };
enum { LOSS_TRIVIAL, LOSS_HUBER, LOSS_SOFT_L1, LOSS_CAUCHY };
enum { PRESET_NONE, PRESET_CERES };
enum {
  CONSTANT_AUTO = 1 << 0,
  CONSTANT_NONE = 1 << 1,
  CONSTANT_INTRINSICS = 1 << 2,
  CONSTANT_FOCAL = 1 << 3,
  CONSTANT_PRINCIPAL_POINT = 1 << 4,
  CONSTANT_DISTORTION = 1 << 5,
  CONSTANT_POSES = 1 << 6,
  CONSTANT_POINTS = 1 << 7,
};

typedef struct Settings {
  int backend, device, num_threads;
  int linear_solver, preconditioner, explicit_schur_complement, visibility_clustering;
  int jacobian, precision, forcing;
  int num_iterations, max_linear_solver_iterations, max_num_spse_iterations, point_iterations;
  double max_solver_time, target_cost;
  double function_tolerance, gradient_tolerance, parameter_tolerance;
  double eta, initial_trust_region_radius, subset_share;
  int loss, constant, refine_principal_point, preset, trace;
  double loss_scale;
} Settings;
