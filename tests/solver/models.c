/* The derivatives of every distortion, loss and rotation against finite differences. */
#include "formats/orientation.h"
#include "model/intrinsics.h"
#include "model/loss.h"
#include "model/rotation.h"
#include "model/scalar_distortion.h"
#include "support/testing.h"

static const double STEP = 1e-6;

static void check_derivative(int distortion, double *k, double *p, double *variable,
                             const double expected[2]) {
  Distorted sides[2];
  const double value = *variable;
  for (int side = 0; side < 2; side++) {
    *variable = value + (side ? STEP : -STEP);
    sides[side] = distort(distortion, k, p);
  }
  *variable = value;
  for (int i = 0; i < 2; i++)
    assert_near((sides[1].value[i] - sides[0].value[i]) / (2 * STEP), expected[i],
                1e-8 * (1 + fabs(expected[i])));
}

static void distortions(void **state) {
  (void)state;
  static const double RADII[] = {0, 1e-200, 1e-15, 1e-11, 1e-9, 1e-4, 0.3, 1.5};
  uint64_t seed = 1;
  for (int distortion = 0; distortion < DISTORTION_COUNT; distortion++)
    for (size_t radius = 0; radius < sizeof RADII / sizeof *RADII; radius++) {
      double k[COEFFICIENTS];
      double p[2] = {0.6 * RADII[radius], -0.8 * RADII[radius]};
      for (int j = 0; j < COEFFICIENTS; j++) k[j] = test_normal(&seed) * 0.1;
      const Distorted at = distort(distortion, k, p);
      for (int j = 0; j < 2; j++)
        check_derivative(distortion, k, p, &p[j], (double[]){at.by_p[0][j], at.by_p[1][j]});
      for (int j = 0; j < COEFFICIENTS; j++)
        check_derivative(distortion, k, p, &k[j], (double[]){at.by_k[0][j], at.by_k[1][j]});
    }
}

static void every_intrinsic_has_a_place_of_its_own(void **state) {
  (void)state;
  int number = 0;
  for (; camera_model(number); number++) {
    const CameraModel *model = camera_model(number);
    assert_in_range(count_role(model, 'f', model->size), 1, GENERAL_FOCALS);
    assert_in_range(count_role(model, 'c', model->size), 0, 2);
    assert_in_range(count_role(model, 'd', model->size), 0, COEFFICIENTS);
  }
  assert_int_equal(number, SHEAF_CAMERA_OPENCV_FISHEYE + 1);
}

static double loss_by_definition(int kind, double a, double s) {
  if (kind == LOSS_HUBER) return s <= a * a ? s : 2 * a * sqrt(s) - a * a;
  if (kind == LOSS_SOFT_L1) return 2 * a * a * (sqrt(1 + s / (a * a)) - 1);
  return kind == LOSS_CAUCHY ? a * a * log(1 + s / (a * a)) : s;
}

static void losses(void **state) {
  (void)state;
  static const double SQUARES[] = {0, 1e-3, 1, 6.24, 6.26, 1e3};
  for (int kind = LOSS_TRIVIAL; kind <= LOSS_CAUCHY; kind++)
    for (size_t i = 0; i < sizeof SQUARES / sizeof *SQUARES; i++) {
      const double s = SQUARES[i];
      double weight = 0;
      assert_near(apply_loss((Loss){kind, 2.5}, s, &weight), loss_by_definition(kind, 2.5, s),
                  1e-12 * (1 + s));
      const double rise =
          loss_by_definition(kind, 2.5, s + STEP) - loss_by_definition(kind, 2.5, s - STEP);
      assert_near(weight * weight, rise / (2 * STEP), 1e-6);
    }
}

static void rotate_by(const double w[3], const double v[3], double out[3]) {
  double q[4];
  quaternion_of(w, q);
  rotate_vector(q, v, out);
}

static void rotations(void **state) {
  (void)state;
  static const double ANGLES[] = {0, 1e-200, 1e-9, 0.9e-3, 1.1e-3, 1, M_PI - 1e-9, M_PI, 5};
  const double v[3] = {0.3, -1.1, 0.7};
  const double direction[3] = {0.5, 0.2, -0.9};
  for (size_t i = 0; i < sizeof ANGLES / sizeof *ANGLES; i++) {
    const double w[3] = {ANGLES[i] * 2 / 7, ANGLES[i] * -3 / 7, ANGLES[i] * 6 / 7};
    double R[9], at[3], turn[3], expected[3], sides[2][3];
    matrix_from_angle_axis(w, R);
    rotate_by(w, v, at);
    apply_left_jacobian(w, direction, turn);
    CROSS(expected, turn, at);
    for (int side = 0; side < 2; side++) {
      double moved[3];
      for (int j = 0; j < 3; j++) moved[j] = w[j] + (side ? STEP : -STEP) * direction[j];
      rotate_by(moved, v, sides[side]);
    }
    for (int64_t j = 0; j < 3; j++) {
      assert_near(at[j], DOT3(R + 3 * j, v), 1e-14);
      assert_near((sides[1][j] - sides[0][j]) / (2 * STEP), expected[j], 1e-8);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(distortions),
                                     cmocka_unit_test(every_intrinsic_has_a_place_of_its_own),
                                     cmocka_unit_test(losses), cmocka_unit_test(rotations)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
