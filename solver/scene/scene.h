/* The parameters on the back end, and what is known of the problem at them. */
#pragma once

#include "layout/layout.h"
#include "model/loss.h"
#include "problem/problem.h"
#include "scene/blocks.h"
#include "scene/report.h"

typedef struct Parameters {
  double *views;  /* see model/view.h */
  double *poses;  /* angle-axis and translation by view, if steps add to those; else NULL */
  double *points; /* coordinate by coordinate, `all_points` apart */
} Parameters;

/* A point's record has two halves, each of three coordinates and one entry of the point's factor.
 * The factor's first four entries have a record of their own. So none is padded. */
enum { POINT_RECORD = 8, AT_POINT_STEP = 4, FACTOR_RECORD = 4, FACTOR_SIZE = 6 };
enum { LOW_RECORD = 4, NORMAL_SIZE = 9 };

/* The void pointers are to Real. Positions count from `origin` and are rounded; where that is too
 * coarse, the `lows` hold what rounding lost. */
typedef struct Linearization {
  double origin[3];
  void *views;        /* a record each */
  void *folded_views; /* and one more in the narrow family; see product_records.h */
  void *points;       /* the position, L[4], y, L[5]; y is C^-1 g, and C^-1 E'F x after a product */
  void *factors; /* by point: the rest of L, with L'L = C^-1, where C is E'E with its damping */
  void *view_lows, *point_lows;
  void *residuals;               /* weighted, a pair by slot; see align_residual */
  void *weights, *entry_weights; /* by slot and by entry; NULL without a loss */
  double *normals;         /* E'E (6) and g = E'r (3), laid out as the points; 0 for a held point */
  double *point_scale;     /* the points' column scaling, laid out alike; NULL for none */
  const bool *held_points; /* by the problem's index; NULL for none */
  bool all_points_held;
  bool has_principal_points; /* else they are 0, as for BAL's cameras */
  bool clamps_damping;   /* of the scaled columns, as Ceres does; it then depends on the units */
  int32_t distortion;    /* of all views, or MIXED_DISTORTIONS */
  int32_t first_sharers; /* the views below this share the lens of view 0 */
} Linearization;

typedef struct Scene {
  Backend *backend;
  sheaf_problem *problem;
  Layout layout;
  Blocks blocks;
  Parameters current, candidate;
  Linearization at;
  Loss loss;
  Report *report;
  PoseNumbers pose_numbers;
  bool is_scattered;            /* nearby points see more views than a multiprocessor can cache */
  void *view_lows, *point_lows; /* kept while they are not in use */
  double next_lambda;           /* of the last evaluation, until the points are next damped */
  double mean_sensitivity;      /* see near_points.h; 0 leaves those points as they are */
  /* On the host. */
  int32_t *view_poses;  /* by view: its pose in the problem */
  int32_t *owners;      /* as in Blocks */
  double *free_entries; /* by entry of the blocks: 1 or 0 */
  double *imported_views, *exported_views;
} Scene;

/* A view's state, in doubles; see model/view.h. */
static inline int64_t view_state_size(const Scene *scene) {
  return scene->backend->variant & VARIANT_GENERAL ? (int)GENERAL_STATE : (int)NARROW_STATE;
}

/* Whether these settings let the problem use the narrow family of lenses. */
C_LINKAGE bool scene_is_narrow(const sheaf_problem *problem, const Settings *settings);
/* The least that a solve takes on its back end, before padding. */
C_LINKAGE double scene_least_bytes(const sheaf_arrays *arrays, int variant);
/* `study` sees the layout while its runs are still in the views' order. */
typedef void LayoutStudy(Settings *settings, Backend *backend, const Layout *layout);
C_LINKAGE void scene_create(Scene *scene, Backend *backend, sheaf_problem *problem,
                            Settings *settings, LayoutStudy *study);
/* A scene of some of the whole's observations, which `arrays` has. The caller gives it its current
 * parameters and its origin. Its Jacobian is recomputed; it cannot be stepped, imported or
 * exported. */
C_LINKAGE void scene_create_part(Scene *part, const Scene *whole, const sheaf_arrays *arrays,
                                 const Settings *settings);
/* From the problem, and back. Parameters that did not move keep their bits. */
C_LINKAGE void scene_import(Scene *scene);
C_LINKAGE void scene_export(Scene *scene);
/* The parts of an import. The first only fills `imported_views`, and may run on another thread. The
 * last takes the points from the candidate's memory. */
C_LINKAGE void scene_convert_views(const Scene *scene);
C_LINKAGE void scene_send_views(Scene *scene);
C_LINKAGE void scene_take_points(Scene *scene);

typedef struct Move {
  const double *step, *damping; /* of the blocks */
  const double *point_step;     /* laid out as the points; NULL for -C^-1 g - y */
  double lambda;
  int point_iterations;
  double next_lambda; /* unless 0, the evaluation also does scene_damp_points with this */
} Move;

/* Finds the cost, the residuals and the points' normal equations at the current parameters. For
 * `next_lambda`, see Move. */
C_LINKAGE void scene_evaluate(Scene *scene, double next_lambda);
/* Moves the candidate parameters away from the current ones, and does the same there. */
C_LINKAGE void scene_try(Scene *scene, const Move *move);
/* Makes the candidate current, and the other way round. */
C_LINKAGE void scene_swap_parameters(Scene *scene);
/* Rounds the current views into their records, and finds their maps. */
C_LINKAGE void scene_round_views(Scene *scene);
/* Writes the steps that the unknowns x give the views into their records. */
C_LINKAGE void scene_set_view_steps(Scene *scene, const double *x);
/* Rounds the current points into their records, and factorises their damped blocks. */
C_LINKAGE void scene_damp_points(Scene *scene, double lambda);
/* Whether the last evaluation has done that already. */
C_LINKAGE bool scene_is_damped(const Scene *scene, double lambda);
/* Sets the points' column scaling from their present normal equations. */
C_LINKAGE void scene_scale_points(Scene *scene);
/* Keeps, or no longer keeps, what rounding loses of positions. Evaluate again afterwards. */
C_LINKAGE void scene_split_positions(Scene *scene, bool split);
