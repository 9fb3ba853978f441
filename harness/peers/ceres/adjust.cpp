#include "adjust.h"

#include "reprojection.h"

#include <algorithm>
#include <ceres/context.h>
#include <ceres/loss_function.h>
#include <ceres/manifold.h>
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <ceres/version.h>
#include <deque>

namespace {

using Options = ceres::Solver::Options;

constexpr int VERSION = CERES_VERSION_MAJOR * 100 + CERES_VERSION_MINOR;

template <class Value>
void choose(bool (*parse)(std::string, Value *), const std::string &name, Value *value) {
  if (!parse(name, value)) throw Unsupported("this build of Ceres has no " + name);
}

void choose_libraries(const Settings &settings, Options &options) {
  std::string dense = settings.text("dense_linear_algebra_library");
  std::string sparse = settings.text("sparse_linear_algebra_library");
  if (settings.text("backend") == "cuda") {
    if (options.linear_solver_type == ceres::ITERATIVE_SCHUR)
      throw Unsupported("Ceres runs " + settings.text("linear_solver") + " on the CPU only");
    if (options.linear_solver_type == ceres::DENSE_SCHUR)
      dense = "cuda";
    else
      sparse = "cuda_sparse";
  }
  /* Before 2.3 it serves CGNR only; Ceres would accept the request and then abort. */
  if (VERSION < 203 && sparse == "cuda_sparse" && options.linear_solver_type != ceres::CGNR)
    throw Unsupported("this build of Ceres has no CUDA " + settings.text("linear_solver"));
  if (dense != "auto")
    choose(ceres::StringToDenseLinearAlgebraLibraryType, dense,
           &options.dense_linear_algebra_library_type);
  if (sparse != "auto")
    choose(ceres::StringToSparseLinearAlgebraLibraryType, sparse,
           &options.sparse_linear_algebra_library_type);
}

void choose_linear_solver(const Settings &settings, Options &options) {
  options.max_linear_solver_iterations = settings.integer("max_linear_solver_iterations");
#if CERES_VERSION_MAJOR * 100 + CERES_VERSION_MINOR >= 202
  /* Ceres offers the series as CG's starting point; without CG steps, it is the solver. */
  if (settings.text("linear_solver") == "power_series") {
    options.linear_solver_type = ceres::ITERATIVE_SCHUR;
    options.preconditioner_type = ceres::IDENTITY;
    options.use_spse_initialization = true;
    options.max_linear_solver_iterations = 0;
    return;
  }
#endif
  choose(ceres::StringToLinearSolverType, settings.text("linear_solver"),
         &options.linear_solver_type);
  choose(ceres::StringToPreconditionerType, settings.text("preconditioner"),
         &options.preconditioner_type);
  choose(ceres::StringToVisibilityClusteringType, settings.text("visibility_clustering"),
         &options.visibility_clustering_type);
}

Options solver_options(const Settings &settings) {
  Options options;
  choose_linear_solver(settings, options);
  choose_libraries(settings, options);
  options.use_explicit_schur_complement = settings.flag("explicit_schur_complement");
  options.use_mixed_precision_solves = settings.text("precision") == "fp32";
  options.max_num_refinement_iterations = settings.integer("max_num_refinement_iterations");
  options.max_num_iterations = settings.integer("num_iterations");
  options.function_tolerance = settings.number("function_tolerance");
  options.gradient_tolerance = settings.number("gradient_tolerance");
  options.parameter_tolerance = settings.number("parameter_tolerance");
  options.eta = settings.number("eta");
  options.initial_trust_region_radius = settings.number("initial_trust_region_radius");
  options.use_inner_iterations = settings.flag("use_inner_iterations");
  options.use_nonmonotonic_steps = settings.flag("use_nonmonotonic_steps");
  options.num_threads = settings.integer("num_threads");
  options.logging_type = ceres::SILENT;

  /* Ceres 2.1 would take this request and work in doubles. */
  const bool dense_in_2_1 = VERSION == 201 && options.linear_solver_type == ceres::DENSE_SCHUR;
  const bool iterative = options.linear_solver_type == ceres::ITERATIVE_SCHUR ||
                         options.linear_solver_type == ceres::CGNR;
  if (options.use_mixed_precision_solves && (iterative || dense_in_2_1))
    throw Unsupported("this build of Ceres has no fp32 " + settings.text("linear_solver"));
  if (std::string why; !options.IsValid(&why)) throw Unsupported(why);
  return options;
}

std::unique_ptr<ceres::LossFunction> loss_function(const Settings &settings) {
  const std::string &name = settings.text("loss");
  const double scale = settings.number("loss_scale");
  if (name == "huber") return std::make_unique<ceres::HuberLoss>(scale);
  if (name == "soft_l1") return std::make_unique<ceres::SoftLOneLoss>(scale);
  if (name == "cauchy") return std::make_unique<ceres::CauchyLoss>(scale);
  return nullptr;
}

std::vector<int> constant_camera_parameters(const Settings &settings) {
  std::vector<int> held;
  if (settings.holds("poses")) held = {0, 1, 2, 3, 4, 5};
  if (settings.holds("intrinsics") || settings.holds("focal")) held.push_back(6);
  if (settings.holds("intrinsics") || settings.holds("distortion")) held.insert(held.end(), {7, 8});
  return held;
}

/* Records the steps, and stops on the harness's terms: its clock leaves set-up out. */
struct Monitor final : ceres::IterationCallback {
  double target_cost = 0, time_limit = 0, began = 0;
  std::vector<Step> steps;

  ceres::CallbackReturnType operator()(const ceres::IterationSummary &step) override {
    const bool first = steps.empty(), accepted = first || step.step_is_successful;
    if (first) began = step.cumulative_time_in_seconds - step.iteration_time_in_seconds;
    const double best = first ? step.cost : steps.back().cost;
    steps.push_back({accepted ? std::min(best, step.cost) : best, step.trust_region_radius,
                     step.cumulative_time_in_seconds - began, step.linear_solver_iterations,
                     accepted});
    return reached_target() || steps.back().seconds >= time_limit
               ? ceres::SOLVER_TERMINATE_SUCCESSFULLY
               : ceres::SOLVER_CONTINUE;
  }
  bool reached_target() const { return target_cost > 0 && steps.back().cost <= target_cost; }
};

sheaf_termination termination(const ceres::Solver::Summary &summary, const Monitor &monitor) {
  switch (summary.termination_type) {
  case ceres::CONVERGENCE: return SHEAF_CONVERGED;
  case ceres::NO_CONVERGENCE: return SHEAF_ITERATION_LIMIT;
  case ceres::USER_SUCCESS:
    return monitor.reached_target() ? SHEAF_TARGET_REACHED : SHEAF_TIME_LIMIT;
  default: return SHEAF_FAILED;
  }
}

/* The scene as Ceres wants it, over the parameters in an Outcome. */
struct Model {
  std::unique_ptr<ceres::LossFunction> loss;
  std::unique_ptr<ceres::Manifold> manifold;
  std::deque<Reprojection> residuals;
  ceres::Problem problem;

  static ceres::Problem::Options borrowing(ceres::Context &context) {
    ceres::Problem::Options options;
    options.cost_function_ownership = options.loss_function_ownership = options.manifold_ownership =
        ceres::DO_NOT_TAKE_OWNERSHIP;
    options.disable_all_safety_checks = true;
    options.context = &context;
    return options;
  }

  /* Takes the observations of the first `pose_count` poses. */
  Model(const sheaf_arrays &scene, int64_t pose_count, const Settings &settings,
        ceres::Context &context, Outcome &outcome)
      : loss(loss_function(settings)), problem(borrowing(context)) {
    outcome.points.assign(scene.points, scene.points + 3 * scene.point_count);
    outcome.cameras.resize(9 * scene.pose_count);
    for (int64_t i = 0; i < scene.pose_count; i++) {
      std::copy_n(scene.poses + 6 * i, 6, &outcome.cameras[9 * i]);
      std::copy_n(scene.intrinsics + scene.intrinsics_stride * i, 3, &outcome.cameras[9 * i + 6]);
    }
    for (int64_t i = 0; i < scene.observation_count; i++) {
      const int64_t pose = scene.observation_poses[i], point = scene.observation_points[i];
      if (pose < pose_count)
        problem.AddResidualBlock(&residuals.emplace_back(scene.pixels + 2 * i), loss.get(),
                                 &outcome.cameras[9 * pose], &outcome.points[3 * point]);
    }
  }

  /* Holds the constant groups, and returns the order that eliminates the points first. */
  std::shared_ptr<ceres::ParameterBlockOrdering> arrange(const Settings &settings) {
    const std::vector<int> held = constant_camera_parameters(settings);
    const bool points_held = settings.holds("points"), cameras_held = held.size() == 9;
    if (!held.empty() && !cameras_held) manifold = std::make_unique<ceres::SubsetManifold>(9, held);
    auto ordering = std::make_shared<ceres::ParameterBlockOrdering>();
    std::vector<double *> blocks;
    problem.GetParameterBlocks(&blocks);
    for (double *block : blocks) {
      const bool camera = problem.ParameterBlockSize(block) == 9;
      ordering->AddElementToGroup(block, camera);
      if (camera ? cameras_held : points_held) problem.SetParameterBlockConstant(block);
      if (camera && manifold) problem.SetManifold(block, manifold.get());
    }
    return ordering;
  }
};

Outcome solve(const sheaf_arrays &scene, int64_t pose_count, const Settings &settings,
              Options options, ceres::Context &context) {
  Outcome outcome;
  Monitor monitor;
  monitor.target_cost = settings.number("target_cost");
  monitor.time_limit = settings.number("max_solver_time");
  options.callbacks = {&monitor};

  const double began = clock_seconds();
  Model model(scene, pose_count, settings, context, outcome);
  options.linear_solver_ordering = model.arrange(settings);
  const double building = clock_seconds() - began;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &model.problem, &summary);

  outcome.setup_seconds = building + summary.preprocessor_time_in_seconds;
  outcome.solve_seconds = summary.minimizer_time_in_seconds + summary.postprocessor_time_in_seconds;
  outcome.termination = termination(summary, monitor);
  outcome.reason = summary.message;
  outcome.initial_cost = summary.initial_cost;
  outcome.final_cost = summary.final_cost;
  outcome.steps = std::move(monitor.steps);
  return outcome;
}

/* One step on a few cameras starts CUDA and loads its libraries, which no solver is charged for. */
double start_cuda(const sheaf_arrays &scene, const Settings &settings, Options options,
                  ceres::Context &context) {
  constexpr int64_t POSES = 16;
  const double began = clock_seconds();
  options.max_num_iterations = 1;
  solve(scene, POSES, settings, options, context);
  return clock_seconds() - began;
}

} // namespace

Outcome adjust(const sheaf_arrays &scene, const Settings &settings) {
  const Options options = solver_options(settings);
  const std::string dense =
      ceres::DenseLinearAlgebraLibraryTypeToString(options.dense_linear_algebra_library_type);
  const std::string sparse =
      ceres::SparseLinearAlgebraLibraryTypeToString(options.sparse_linear_algebra_library_type);
  const std::unique_ptr<ceres::Context> context(ceres::Context::Create());
  const bool cuda = dense == "CUDA" || sparse == "CUDA_SPARSE";
  const double context_seconds = cuda ? start_cuda(scene, settings, options, *context) : 0;

  Outcome outcome = solve(scene, scene.pose_count, settings, options, *context);
  outcome.context_seconds = context_seconds;
  outcome.version = CERES_VERSION_STRING;
  outcome.dense_library = dense;
  outcome.sparse_library = sparse;
  return outcome;
}
