/* BAL's reprojection error with analytic derivatives, so that Ceres is timed at its best. */
#pragma once

#include <Eigen/Core>
#include <ceres/sized_cost_function.h>
#include <cmath>

class Reprojection final : public ceres::SizedCostFunction<2, 9, 3> {
public:
  explicit Reprojection(const double *pixel) : pixel_(pixel) {}

  bool Evaluate(const double *const *parameters, double *residuals,
                double **jacobians) const override {
    using Eigen::Map, Eigen::Matrix, Eigen::Matrix3d, Eigen::Vector2d, Eigen::Vector3d;
    const double *camera = parameters[0];
    const Map<const Vector3d> w(camera), t(camera + 3), point(parameters[1]);
    const double f = camera[6], k1 = camera[7], k2 = camera[8];

    /* R = I + a W + b W², and its left Jacobian is I + b W + c W², where W = [w]x. */
    const double square = w.squaredNorm(), angle = std::sqrt(square);
    const bool small = square < 1e-6;
    const double a = small ? 1 - square / 6 : std::sin(angle) / angle;
    const double b = small ? 0.5 - square / 24 : (1 - std::cos(angle)) / square;
    const Matrix3d W = cross_matrix(w), W2 = W * W;
    const Matrix3d R = Matrix3d::Identity() + a * W + b * W2;

    const Vector3d turned = R * point, P = turned + t;
    const double inverse_depth = -1 / P.z();
    const Vector2d p = P.head<2>() * inverse_depth;
    const double r2 = p.squaredNorm(), distortion = 1 + r2 * (k1 + k2 * r2);
    Map<Vector2d>{residuals} = f * distortion * p - Map<const Vector2d>(pixel_);
    if (!jacobians) return true;

    Matrix<double, 2, 3> by_P;
    by_P.leftCols<2>() = 2 * (k1 + 2 * k2 * r2) * p * p.transpose();
    by_P.diagonal().array() += distortion;
    by_P.col(2) = by_P.leftCols<2>() * p;
    by_P *= f * inverse_depth;
    if (jacobians[0]) {
      const double c = small ? 1. / 6 - square / 120 : (1 - a) / square;
      Map<Matrix<double, 2, 9, Eigen::RowMajor>> by_camera(jacobians[0]);
      by_camera.leftCols<3>() =
          -(by_P * cross_matrix(turned)) * (Matrix3d::Identity() + b * W + c * W2);
      by_camera.middleCols<3>(3) = by_P;
      by_camera.col(6) = distortion * p;
      by_camera.col(7) = f * r2 * p;
      by_camera.col(8) = f * r2 * r2 * p;
    }
    if (jacobians[1]) Map<Matrix<double, 2, 3, Eigen::RowMajor>>{jacobians[1]} = by_P * R;
    return true;
  }

private:
  static Eigen::Matrix3d cross_matrix(const Eigen::Vector3d &v) {
    Eigen::Matrix3d matrix;
    matrix << 0, -v.z(), v.y(), v.z(), 0, -v.x(), -v.y(), v.x(), 0;
    return matrix;
  }

  const double *pixel_;
};
