/* The fewest bytes that each pass must move through memory, for profiles and benchmarks. The
 * views' records are small and stay in the cache. */
#pragma once

#include "scene/scene.h"

/* For a pass that moves this many indices and reals for each observation, and reals for each point.
 */
static inline double pass_bytes(const Scene *scene, int indices, int reals, int point_reals) {
  const double real = (double)backend_real_bytes(scene->backend);
  const double observation = 4.0 * indices + real * (reals + (scene->at.weights != NULL));
  return (double)scene->layout.observations * observation +
         (double)scene->layout.points * real * point_reals;
}

/* Of the points' positions and normal equations. */
static inline double point_state_bytes(const Scene *scene) {
  return (double)scene->layout.points * sizeof(double[3 + NORMAL_SIZE]);
}

static inline double point_record_bytes(const Scene *scene) {
  return (double)scene->layout.points * (POINT_RECORD + FACTOR_RECORD) *
         (double)backend_real_bytes(scene->backend);
}

static inline double evaluation_bytes(const Scene *scene, bool takes_step, bool damps) {
  return pass_bytes(scene, 1, 2, takes_step ? 3 : 0) + (1 + takes_step) * point_state_bytes(scene) +
         (double)scene->layout.observations * sizeof(double[2]) + damps * point_record_bytes(scene);
}

static inline double damping_bytes(const Scene *scene) {
  return point_state_bytes(scene) + point_record_bytes(scene);
}

static inline double block_sum_bytes(const Scene *scene, bool eliminated) {
  return pass_bytes(scene, 2, 2, eliminated ? 3 + 3 + 6 : 3);
}

static inline double point_pass_bytes(const Scene *scene) {
  return pass_bytes(scene, 1, 0, 3 + 6 + 3);
}

static inline double view_pass_bytes(const Scene *scene) { return pass_bytes(scene, 1, 0, 3 + 3); }
