/* Sheaf: bundle adjustment on the GPU and the CPU.
 *
 * The library never prints, exits or reads the environment. Handles are independent: different
 * threads may use different handles at once. Structures that the library hands out by pointer
 * belong to their handle, and may grow at the end in later releases.
 */
#ifndef SHEAF_SHEAF_H
#define SHEAF_SHEAF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SHEAF_API __attribute__((visibility("default")))

/* ---- Status ---- */

typedef enum sheaf_status {
  SHEAF_OK = 0,
  SHEAF_BAD_INPUT = 1,     /* a missing or damaged file, or arrays that make no problem */
  SHEAF_BAD_OPTION = 2,    /* an unknown name, a bad value or an impossible combination */
  SHEAF_UNSUPPORTED = 3,   /* valid, but not with this build, machine or problem */
  SHEAF_OUT_OF_MEMORY = 4, /* on the host or the device */
  SHEAF_WRITE_FAILED = 5,
  SHEAF_DEVICE_ERROR = 6,
  SHEAF_SOLVE_FAILED = 7, /* the minimizer could not go on; the best parameters are kept */
} sheaf_status;

/* Filled in by a call that fails. Every `error` argument may be NULL. */
typedef struct sheaf_error {
  sheaf_status status;
  char message[2044];
} sheaf_error;

SHEAF_API const char *sheaf_status_message(sheaf_status status);
SHEAF_API const char *sheaf_version(void);

/* ---- Problems ---- */

/* Intrinsics follow COLMAP's order. BAL's are f, k1, k2; its camera looks down -z. */
typedef enum sheaf_camera_model {
  SHEAF_CAMERA_BAL = 0,
  SHEAF_CAMERA_SIMPLE_PINHOLE = 1,
  SHEAF_CAMERA_PINHOLE = 2,
  SHEAF_CAMERA_SIMPLE_RADIAL = 3,
  SHEAF_CAMERA_RADIAL = 4,
  SHEAF_CAMERA_OPENCV = 5,
  SHEAF_CAMERA_OPENCV_FISHEYE = 6,
} sheaf_camera_model;

/* NULL and 0 for a number that is no model. */
SHEAF_API const char *sheaf_camera_model_name(int32_t model);
SHEAF_API int32_t sheaf_camera_model_size(int32_t model);

/* A pose is one image's angle-axis w and translation t, which take a point X to R(w) X + t.
 * A camera is a set of intrinsics, which several poses may share. */
typedef struct sheaf_arrays {
  int64_t pose_count, camera_count, point_count, observation_count;
  int64_t intrinsics_stride;        /* numbers between two cameras in `intrinsics` */
  const double *poses;              /* 6 a pose */
  const int32_t *pose_cameras;      /* NULL: pose i has camera i */
  const int32_t *camera_models;     /* NULL: all SHEAF_CAMERA_BAL */
  const double *intrinsics;         /* `intrinsics_stride` a camera */
  const double *points;             /* 3 a point */
  const int32_t *observation_poses; /* observations may come in any order */
  const int32_t *observation_points;
  const double *pixels; /* 2 an observation */
} sheaf_arrays;

typedef enum sheaf_format {
  SHEAF_FORMAT_AUTO = 0, /* by the path's ending, else the format that the problem was read from */
  SHEAF_FORMAT_BAL = 1,
  SHEAF_FORMAT_COLMAP_BINARY = 2,
  SHEAF_FORMAT_COLMAP_TEXT = 3,
  SHEAF_FORMAT_BUNDLER = 4,
  SHEAF_FORMAT_PLY = 5, /* written only */
} sheaf_format;

typedef enum sheaf_part { SHEAF_POSE = 0, SHEAF_CAMERA = 1, SHEAF_POINT = 2 } sheaf_part;

typedef struct sheaf_problem sheaf_problem;

/* Checks and copies the arrays. */
SHEAF_API sheaf_status sheaf_problem_create(const sheaf_arrays *arrays, sheaf_problem **problem,
                                            sheaf_error *error);
/* Reads a BAL file (plain, bzip2 or gzip), a COLMAP model's folder or a Bundler file. */
SHEAF_API sheaf_status sheaf_problem_read(const char *path, sheaf_problem **problem,
                                          sheaf_error *error);
/* Replaces `path` as a whole or not at all, and keeps every digit. A format that cannot hold the
 * cameras' geometry gives SHEAF_UNSUPPORTED. */
SHEAF_API sheaf_status sheaf_problem_write(const sheaf_problem *problem, const char *path,
                                           sheaf_format format, sheaf_error *error);
/* Fails as sheaf_problem_write would, short of a full disk, but writes nothing. */
SHEAF_API sheaf_status sheaf_problem_check_write(const sheaf_problem *problem, const char *path,
                                                 sheaf_format format, sheaf_error *error);
/* What SHEAF_FORMAT_AUTO means for this path. */
SHEAF_API sheaf_format sheaf_problem_output_format(const sheaf_problem *problem, const char *path);
/* In turn, a phrase for each thing that `format` would leave out; NULL past the last. */
SHEAF_API const char *sheaf_problem_omission(const sheaf_problem *problem, sheaf_format format,
                                             size_t index);
SHEAF_API void sheaf_problem_free(sheaf_problem *problem);

/* The present values, which a solve updates. No array is NULL. */
SHEAF_API const sheaf_arrays *sheaf_problem_arrays(const sheaf_problem *problem);
/* SHEAF_FORMAT_AUTO for a problem made from arrays. */
SHEAF_API sheaf_format sheaf_problem_format(const sheaf_problem *problem);
/* Replaces parameters, laid out as in sheaf_problem_arrays. NULL leaves that group alone. */
SHEAF_API sheaf_status sheaf_problem_set_parameters(sheaf_problem *problem, const double *poses,
                                                    const double *intrinsics, const double *points,
                                                    sheaf_error *error);
/* Holds one pose, camera or point fixed, or frees it, in solvers created from now on. */
SHEAF_API sheaf_status sheaf_problem_set_constant(sheaf_problem *problem, sheaf_part part,
                                                  int64_t index, bool constant, sheaf_error *error);
/* Projection minus observation, 2 numbers an observation, without any loss. */
SHEAF_API sheaf_status sheaf_problem_residuals(const sheaf_problem *problem, double *residuals,
                                               sheaf_error *error);

/* ---- Options ---- */

typedef enum sheaf_option_type {
  SHEAF_OPTION_CHOICE = 0,
  SHEAF_OPTION_BOOLEAN = 1,
  SHEAF_OPTION_INTEGER = 2,
  SHEAF_OPTION_NUMBER = 3,
  SHEAF_OPTION_SET = 4, /* comma-separated choices */
} sheaf_option_type;

typedef struct sheaf_option_info {
  const char *name;
  sheaf_option_type type;
  const char *default_value;
  const char *const *choices; /* ends with NULL; NULL for numbers */
  const char *help;
} sheaf_option_info;

/* The options in turn; NULL past the last. */
SHEAF_API const sheaf_option_info *sheaf_option_at(size_t index);

typedef struct sheaf_options sheaf_options;

SHEAF_API sheaf_status sheaf_options_create(sheaf_options **options, sheaf_error *error);
SHEAF_API void sheaf_options_free(sheaf_options *options);
/* '-' equals '_', and letter case does not matter. A misspelt name gets a suggestion. */
SHEAF_API sheaf_status sheaf_options_set(sheaf_options *options, const char *name,
                                         const char *value, sheaf_error *error);
/* The value in its canonical spelling; NULL for an unknown name. */
SHEAF_API const char *sheaf_options_get(const sheaf_options *options, const char *name);
/* Whether the caller set it. */
SHEAF_API bool sheaf_options_given(const sheaf_options *options, const char *name);
/* Refuses combinations that no problem allows, and lists the valid ones. */
SHEAF_API sheaf_status sheaf_options_check(const sheaf_options *options, sheaf_error *error);

/* ---- Devices ---- */

typedef struct sheaf_device_info {
  char name[256];
  char pci_bus_id[32];
  int32_t compute_capability; /* 90 for 9.0 */
  int32_t multiprocessors;
  int32_t driver_version, runtime_version; /* 13000 for CUDA 13.0 */
  uint64_t memory_bytes;
} sheaf_device_info;

/* 0 without a GPU, a driver or CUDA in this build. */
SHEAF_API int32_t sheaf_device_count(void);
SHEAF_API sheaf_status sheaf_device_describe(int32_t device, sheaf_device_info *info,
                                             sheaf_error *error);
/* Starts the CUDA context that these options will use, if any, so that set-up does not pay for
 * it. Optional. */
SHEAF_API sheaf_status sheaf_device_start(const sheaf_options *options, sheaf_error *error);
/* Measures a large copy on the back end that these options choose: bytes read plus written. */
SHEAF_API sheaf_status sheaf_device_bandwidth(const sheaf_options *options,
                                              double *bytes_per_second, sheaf_error *error);

/* ---- Solving ---- */

typedef enum sheaf_termination {
  SHEAF_CONVERGED = 0,
  SHEAF_TARGET_REACHED = 1,
  SHEAF_ITERATION_LIMIT = 2,
  SHEAF_TIME_LIMIT = 3,
  SHEAF_INTERRUPTED = 4,
  SHEAF_FAILED = 5,
} sheaf_termination;

/* "converged", "target_reached" and so on. */
SHEAF_API const char *sheaf_termination_name(sheaf_termination termination);

/* Iteration 0 is the first evaluation. */
typedef struct sheaf_iteration {
  int32_t iteration;
  int32_t linear_iterations;
  bool accepted;
  double cost;          /* of the best parameters so far */
  double cost_change;   /* the step's decrease, negative for a rise */
  double gradient_norm; /* largest magnitude, where the step began */
  double step_norm;
  double ratio;  /* real over predicted decrease */
  double radius; /* for the next step */
  double iteration_seconds;
  double seconds;        /* since the solve began */
  const char *breakdown; /* NULL, or what the linear solver recovered from */
} sheaf_iteration;

/* Phases do not nest, and each is an NVTX range. */
typedef struct sheaf_phase {
  const char *name;
  int64_t calls;
  double seconds;
  double bytes; /* the least that its kernels must move */
} sheaf_phase;

/* One call of a phase. Recorded under the option `trace`. */
typedef struct sheaf_span {
  int32_t phase; /* index into the summary's phases */
  int32_t iteration;
  double start, seconds; /* `start` counts from the start of the solve */
} sheaf_span;

typedef struct sheaf_summary {
  sheaf_termination termination;
  const char *reason;           /* a sentence on why it stopped */
  const sheaf_options *options; /* as used, with `auto` resolved */
  double initial_cost, final_cost;
  double setup_seconds, solve_seconds;
  int32_t accepted_steps, rejected_steps;
  int64_t linear_iterations;
  uint64_t peak_device_bytes; /* 0 on the CPU */
  size_t iteration_count, phase_count, span_count;
  const sheaf_iteration *iterations;
  const sheaf_phase *phases;
  const sheaf_span *spans;
} sheaf_summary;

/* Runs after each iteration, on the solver's clock. Return false to stop with SHEAF_INTERRUPTED. */
typedef bool (*sheaf_callback)(const sheaf_iteration *iteration, void *user);

typedef struct sheaf_solver sheaf_solver;

/* Does all the set-up. The problem must outlive the solver; the options (NULL: defaults) need
 * not. */
SHEAF_API sheaf_status sheaf_solver_create(sheaf_problem *problem, const sheaf_options *options,
                                           sheaf_solver **solver, sheaf_error *error);
SHEAF_API void sheaf_solver_set_callback(sheaf_solver *solver, sheaf_callback callback, void *user);
/* Starts from the problem's present parameters and leaves the best ones there. It may be called
 * again, for instance after sheaf_problem_set_parameters, and then reuses all its memory. */
SHEAF_API sheaf_status sheaf_solver_solve(sheaf_solver *solver, sheaf_error *error);
/* Of the last solve; its options and set-up time are there from creation. */
SHEAF_API const sheaf_summary *sheaf_solver_summary(const sheaf_solver *solver);
SHEAF_API void sheaf_solver_free(sheaf_solver *solver);

#ifdef __cplusplus
}
#endif

#endif
