/* Three images from one pinhole camera see a grid of points. The first two poses are known; Sheaf
 * finds the third, and the points, from rough guesses. */
#include <sheaf/sheaf.h>
#include <stdio.h>

enum { POSES = 3, POINTS = 25, OBSERVATIONS = POSES * POINTS };

static sheaf_status make_problem(sheaf_problem **problem, sheaf_error *error) {
  const double intrinsics[] = {500, 320, 240}; /* f, cx, cy */
  const int32_t model = SHEAF_CAMERA_SIMPLE_PINHOLE, pose_cameras[POSES] = {0, 0, 0};
  /* Angle-axis and translation. In truth, pose i is not turned and has t = (-i, 0, 0). */
  const double poses[POSES][6] = {{0}, {0, 0, 0, -1, 0, 0}, {0.02, -0.01, 0, -2.2, 0.1, 0}};
  double points[POINTS][3], pixels[OBSERVATIONS][2];
  int32_t observation_poses[OBSERVATIONS], observation_points[OBSERVATIONS];

  for (int point = 0, seen = 0; point < POINTS; point++) {
    const int row = point / 5, column = point % 5;
    const double x = column - 1, y = row - 2, z = 8 + point % 3;
    points[point][0] = x + 0.1;
    points[point][1] = y - 0.1;
    points[point][2] = 9;
    for (int pose = 0; pose < POSES; pose++, seen++) {
      observation_poses[seen] = pose;
      observation_points[seen] = point;
      pixels[seen][0] = intrinsics[0] * (x - pose) / z + intrinsics[1];
      pixels[seen][1] = intrinsics[0] * y / z + intrinsics[2];
    }
  }
  const sheaf_arrays arrays = {
      .pose_count = POSES,
      .camera_count = 1,
      .point_count = POINTS,
      .observation_count = OBSERVATIONS,
      .intrinsics_stride = 3,
      .poses = poses[0],
      .pose_cameras = pose_cameras,
      .camera_models = &model,
      .intrinsics = intrinsics,
      .points = points[0],
      .observation_poses = observation_poses,
      .observation_points = observation_points,
      .pixels = pixels[0],
  };
  return sheaf_problem_create(&arrays, problem, error);
}

static bool print_iteration(const sheaf_iteration *iteration, void *stream) {
  fprintf(stream, "%3d  cost %.3e\n", iteration->iteration, iteration->cost);
  return true; /* false would stop the solve */
}

int main(void) {
  sheaf_problem *problem = NULL;
  sheaf_options *options = NULL;
  sheaf_solver *solver = NULL;
  sheaf_error error;

  bool failed = make_problem(&problem, &error) ||
                sheaf_problem_set_constant(problem, SHEAF_POSE, 0, true, &error) ||
                sheaf_problem_set_constant(problem, SHEAF_POSE, 1, true, &error) ||
                sheaf_options_create(&options, &error) ||
                sheaf_options_set(options, "constant", "intrinsics", &error) ||
                sheaf_solver_create(problem, options, &solver, &error);
  if (!failed) {
    sheaf_solver_set_callback(solver, print_iteration, stdout);
    failed = sheaf_solver_solve(solver, &error);
  }
  if (failed) {
    fprintf(stderr, "%s\n", error.message);
  } else {
    const double *third = sheaf_problem_arrays(problem)->poses + 12;
    printf("%s; the third pose has tx = %.4f\n",
           sheaf_termination_name(sheaf_solver_summary(solver)->termination), third[3]);
  }
  sheaf_solver_free(solver);
  sheaf_options_free(options);
  sheaf_problem_free(problem);
  return failed;
}
