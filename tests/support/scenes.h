/* Small seeded scenes, and solvers for them. */
#pragma once

#include <sheaf/sheaf.h>

enum { MIXED_MODELS = -1 };

typedef struct SceneRecipe {
  int poses, points;
  int cameras;           /* that the poses share in turn; 0 for one each */
  int model;             /* a sheaf_camera_model, or MIXED_MODELS for each in turn */
  int shortest, longest; /* tracks; 0 for 3 and for all poses */
  double noise;          /* of the pixels */
  double disturbance;    /* of the start; 1 gives residuals of a few pixels */
  double outliers;       /* the share of pixels that are 30 off */
  uint64_t seed;
} SceneRecipe;

/* Cameras at a distance of about 6 look at points within 2 of the origin. */
sheaf_problem *make_scene(SceneRecipe recipe);
sheaf_problem *copy_problem(const sheaf_problem *problem);
/* Moves a point to these coordinates in the frame of a pose. */
void place_point(sheaf_problem *problem, int64_t point, int64_t pose, const double in_frame[3]);
/* Makes the pixels anew, from the present parameters and with this much noise. */
void observe_anew(sheaf_problem *problem, double noise, uint64_t *seed);
/* Without a loss, from sheaf_problem_residuals. */
double plain_cost_of(const sheaf_problem *problem);

/* Takes the back end from a test's arguments, for make_options. False if it is not there. */
bool use_backend(int argc, char **argv);
bool uses_gpu(void);
/* From "name=value name=value". */
__attribute__((format(printf, 1, 2))) sheaf_options *make_options(const char *format, ...);
__attribute__((format(printf, 2, 3))) sheaf_solver *make_solver(sheaf_problem *problem,
                                                                const char *format, ...);
/* Solves, and checks what always holds: success, finite numbers and a cost that never rises. */
const sheaf_summary *solve_checked(sheaf_solver *solver);
/* Where a checked solve of a fresh scene ends, with both sets of options. */
double final_cost_of(SceneRecipe recipe, const char *method, const char *more);
