/* One timed solve by Ceres. */
#pragma once

#include "settings.h"

#include <chrono>
#include <sheaf/sheaf.h>
#include <vector>

/* As in the run log: the best cost so far, and seconds since the first evaluation began. */
struct Step {
  double cost, radius, seconds;
  int linear_iterations;
  bool accepted;
};

struct Outcome {
  sheaf_termination termination = SHEAF_FAILED;
  std::string reason, version, dense_library, sparse_library;
  double initial_cost = 0, final_cost = 0;
  double context_seconds = 0, setup_seconds = 0, solve_seconds = 0;
  std::vector<Step> steps;
  std::vector<double> cameras, points; /* refined; 9 numbers a camera, in BAL's order */
};

/* Every pose must have a BAL camera of its own. Throws Unsupported. */
Outcome adjust(const sheaf_arrays &scene, const Settings &settings);

inline double clock_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}
