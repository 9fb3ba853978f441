/* Numbering the views and the blocks, and allocating a scene. */
#include "layout/locality.h"
#include "model/intrinsics.h"
#include "scene/pose_order.h"
#include "scene/scene.h"

#include <stdlib.h>

/* Every linear solver keeps two triangles for each view's block, and this many vectors. */
enum { VECTORS_A_VIEW = 9 };

static int block_width(int variant) {
  return POSE_SIZE + (variant & VARIANT_GENERAL ? MAX_INTRINSICS : NARROW_LENS);
}

static bool is_held(const sheaf_problem *problem, sheaf_part part, int64_t index) {
  return problem->constant[part] && problem->constant[part][index];
}

static bool role_is_held(char role, int constant) {
  const int group = role == 'f'   ? CONSTANT_FOCAL
                    : role == 'c' ? CONSTANT_PRINCIPAL_POINT
                                  : CONSTANT_DISTORTION;
  return constant & (CONSTANT_INTRINSICS | group);
}

static bool intrinsic_is_free(const sheaf_problem *problem, int constant, int64_t camera,
                              int intrinsic) {
  return !is_held(problem, SHEAF_CAMERA, camera) &&
         !role_is_held(camera_model(problem->camera_models[camera])->roles[intrinsic], constant);
}

bool scene_is_narrow(const sheaf_problem *problem, const Settings *settings) {
  for (int64_t camera = 0; camera < problem->arrays.camera_count; camera++) {
    if (repeats_model(problem, camera) && !is_held(problem, SHEAF_CAMERA, camera - 1)) continue;
    const CameraModel *model = camera_model(problem->camera_models[camera]);
    if (!model_is_narrow(model)) return false;
    for (int i = 0; i < model->size; i++)
      if (model->roles[i] == 'c' && intrinsic_is_free(problem, settings->constant, camera, i))
        return false;
  }
  return true;
}

static bool camera_is_free(const sheaf_problem *problem, int constant, int64_t camera) {
  for (int i = 0; i < camera_model(problem->camera_models[camera])->size; i++)
    if (intrinsic_is_free(problem, constant, camera, i)) return true;
  return false;
}

typedef struct Sharing {
  int32_t poses, block, next_view; /* the block is 0 unless the camera is shared */
} Sharing;

typedef struct SharedLens {
  int32_t poses, camera;
} SharedLens;

static int most_poses_first(const void *left, const void *right) {
  const SharedLens *one = left;
  const SharedLens *other = right;
  return one->poses != other->poses ? other->poses - one->poses : one->camera - other->camera;
}

static void number_views(Scene *scene, int constant) {
  Backend *backend = scene->backend;
  const sheaf_problem *problem = scene->problem;
  const int64_t views = problem->arrays.pose_count;
  Sharing *cameras = backend_host(backend, problem->arrays.camera_count, sizeof *cameras);
  SharedLens *lenses = backend_host(backend, views / 2, sizeof *lenses);
  int32_t *starts = backend_host(backend, views + 1, sizeof *starts);
  int32_t *numbers = backend_host(backend, 2 * views, sizeof *numbers); /* views, then places */
  const int32_t *order = order_poses(backend, &problem->arrays);
  scene->view_poses = backend_host(backend, views, sizeof *scene->view_poses);
  scene->owners = backend_host(backend, views, sizeof *scene->owners);
  if (backend_failed(backend)) return;

  for (int64_t pose = 0; pose < views; pose++) cameras[problem->pose_cameras[pose]].poses++;
  int64_t shared = 0;
  for (int32_t camera = 0; camera < problem->arrays.camera_count; camera++)
    if (cameras[camera].poses > 1 && camera_is_free(problem, constant, camera))
      lenses[shared++] = (SharedLens){cameras[camera].poses, camera};
  qsort(lenses, shared, sizeof *lenses, most_poses_first);
  for (int64_t i = 0; i < shared; i++) {
    cameras[lenses[i].camera].block = (int32_t)(views + i);
    cameras[lenses[i].camera].next_view = starts[i];
    starts[i + 1] = starts[i] + lenses[i].poses;
  }
  int32_t next_view = starts[shared];
  for (int32_t place = 0; place < views; place++) {
    const int32_t pose = order[place];
    Sharing *camera = &cameras[problem->pose_cameras[pose]];
    const int32_t view = camera->block ? camera->next_view++ : next_view++;
    numbers[pose] = view;
    numbers[views + pose] = place;
    scene->view_poses[view] = pose;
    scene->owners[view] = camera->block ? camera->block : view;
  }
  scene->at.first_sharers = shared ? starts[1] : 0;
  scene->blocks =
      (Blocks){.views = views,
               .count = views + shared,
               .width = block_width(backend->variant),
               .shared_views = starts[shared],
               .owners = backend_duplicate(backend, scene->owners, views, sizeof *scene->owners),
               .shared_starts = backend_duplicate(backend, starts, shared + 1, sizeof *starts)};
  const int32_t *sent = backend_duplicate(backend, numbers, 2 * views, sizeof *numbers);
  if (sent) scene->pose_numbers = (PoseNumbers){sent, sent + views};
}

static void find_free_entries(const Scene *scene, int constant) {
  const sheaf_problem *problem = scene->problem;
  const Blocks *blocks = &scene->blocks;
  for (int64_t view = 0; view < blocks->views; view++) {
    const int32_t pose = scene->view_poses[view];
    for (int i = 0; i < POSE_SIZE; i++)
      scene->free_entries[view * blocks->width + i] =
          !(constant & CONSTANT_POSES) && !is_held(problem, SHEAF_POSE, pose);
    const int32_t camera = problem->pose_cameras[pose];
    const CameraModel *model = camera_model(problem->camera_models[camera]);
    double *lens = scene->free_entries + (int64_t)scene->owners[view] * blocks->width + POSE_SIZE;
    for (int i = 0; i < model->size; i++)
      if (intrinsic_is_free(problem, constant, camera, i))
        lens[lens_place(model, i, !(scene->backend->variant & VARIANT_GENERAL))] = 1;
  }
}

static void allocate_views(Scene *scene, bool additive) {
  Backend *backend = scene->backend;
  const int64_t views = scene->blocks.views;
  const int64_t state_size = view_state_size(scene);
  Parameters *const both[] = {&scene->current, &scene->candidate};
  for (int i = 0; i < 2; i++) {
    both[i]->views = backend_allocate(backend, views, state_size * sizeof(double));
    if (additive) both[i]->poses = backend_allocate(backend, views, sizeof(double[POSE_SIZE]));
  }
  if (additive)
    scene->blocks.maps = backend_allocate(backend, views, sizeof(double[POSE_SIZE][POSE_SIZE]));
  scene->free_entries =
      backend_host(backend, scene->blocks.count, scene->blocks.width * sizeof(double));
  scene->imported_views = backend_host(backend, views, state_size * sizeof(double));
  scene->exported_views = backend_host(backend, views, state_size * sizeof(double));
}

static int common_distortion(const sheaf_problem *problem) {
  int common = MIXED_DISTORTIONS;
  for (int64_t camera = 0; camera < problem->arrays.camera_count; camera++) {
    const int own = camera_model(problem->camera_models[camera])->distortion;
    if (camera && own != common) return MIXED_DISTORTIONS;
    common = own;
  }
  return common;
}

/* Of a view's record: a general view has one kind, and a narrow one has two. */
static size_t record_bytes(const Backend *backend, size_t narrow_reals) {
  const size_t reals = backend->variant & VARIANT_GENERAL ? (size_t)GENERAL_RECORD : narrow_reals;
  return reals * backend_real_bytes(backend);
}

static void allocate_linearization(Scene *scene, const Settings *settings) {
  Backend *backend = scene->backend;
  const Layout *layout = &scene->layout;
  const size_t real = backend_real_bytes(backend);
  Linearization *at = &scene->at;
  at->views = backend_zeros(backend, layout->views, record_bytes(backend, NARROW_RECORD));
  if (!(backend->variant & VARIANT_GENERAL))
    at->folded_views = backend_allocate(backend, layout->views, FOLDED_RECORD * real);
  at->points = backend_allocate(backend, layout->points, POINT_RECORD * real);
  at->factors = backend_allocate(backend, layout->points, FACTOR_RECORD * real);
  at->residuals = backend_allocate(backend, layout->slots, 2 * real);
  at->normals = backend_allocate(backend, layout->all_points, sizeof(double[NORMAL_SIZE]));
  if (settings->loss != LOSS_TRIVIAL) {
    at->weights = backend_allocate(backend, layout->slots, real);
    at->entry_weights = backend_zeros(backend, layout->observations + layout->lanes, real);
  }
  at->distortion = common_distortion(scene->problem);
  at->has_principal_points = problem_has_principal_points(scene->problem);
  at->all_points_held = settings->constant & CONSTANT_POINTS;
  const bool *held = scene->problem->constant[SHEAF_POINT];
  if (held) at->held_points = backend_duplicate(backend, held, layout->all_points, sizeof *held);
}

double scene_least_bytes(const sheaf_arrays *arrays, int variant) {
  const size_t real = variant_real_bytes(variant);
  const size_t observation = 3 * sizeof(int32_t) + 2 * sizeof(double) + 2 * real;
  const size_t point = sizeof(double[6 + NORMAL_SIZE]) + (POINT_RECORD + FACTOR_RECORD) * real;
  const int width = block_width(variant);
  const size_t view = (2 * triangle_size(width) + VECTORS_A_VIEW * width) * sizeof(double);
  return (double)arrays->observation_count * (double)observation +
         (double)arrays->point_count * (double)point + (double)arrays->pose_count * (double)view;
}

/* Views that share a wide lens gather less than their records. */
static bool is_scattered(const Scene *scene) {
  enum { CACHE_BYTES = 1 << 18 };
  Backend *backend = scene->backend;
  const bool is_general = backend->variant & VARIANT_GENERAL;
  const int64_t cached_views = CACHE_BYTES / (int64_t)record_bytes(backend, FOLDED_RECORD);
  return backend_is_device(backend) && !(is_general && scene->at.first_sharers) &&
         scene->layout.views > cached_views && nearby_views(backend, &scene->layout) > cached_views;
}

static void complete_scene(Scene *scene, const Observed *observed, const Settings *settings) {
  Backend *backend = scene->backend;
  scene->is_scattered = settings->jacobian == JACOBIAN_RECOMPUTE && is_scattered(scene);
  layout_take_pixels(&scene->layout, backend, observed);
  scene->current.points = backend_allocate(backend, scene->layout.all_points, sizeof(double[3]));
  allocate_linearization(scene, settings);
  scene->report = backend_mailbox(backend, sizeof *scene->report);
  if (scene->report) *scene->report = (Report){0};
}

typedef struct Making {
  Scene *scene;
  const sheaf_arrays *arrays;
  Settings *settings;
  LayoutStudy *study;
  Observed observed;
  const Parcel *positions;
} Making;

static void describe_views(void *context) {
  const Making *making = context;
  find_free_entries(making->scene, making->settings->constant);
  scene_convert_views(making->scene);
}

/* While the parcels are on their way. The layout is the longest work, so it comes first. */
static void make_scene(void *context) {
  Making *making = context;
  Scene *scene = making->scene;
  Backend *backend = scene->backend;
  Settings *settings = making->settings;
  number_views(scene, settings->constant);
  allocate_views(scene, settings->preset == PRESET_CERES);
  backend_hand_off(backend, describe_views, making);
  layout_create(&scene->layout, backend, making->arrays, &making->observed, scene->pose_numbers);
  making->study(settings, backend, &scene->layout);
  arrange_runs(backend, &scene->layout);
  complete_scene(scene, &making->observed, settings);
  backend_await_chores(backend);
  scene->blocks.scale = backend_duplicate(backend, scene->free_entries, scene->blocks.count,
                                          scene->blocks.width * sizeof(double));
  scene_send_views(scene);
  backend_await_parcel(backend, making->positions);
  scene->candidate.points = making->positions->to;
  scene_take_points(scene);
}

static void deliver_for(Making *making, void (*make)(void *making), Parcel positions) {
  Backend *backend = making->scene->backend;
  const sheaf_arrays *arrays = making->arrays;
  const size_t count = arrays->observation_count;
  Delivery delivery = {
      {make_parcel(backend, arrays->observation_points, count * sizeof(int32_t), index_packer()),
       make_parcel(backend, arrays->observation_poses, count * sizeof(int32_t), index_packer()),
       make_parcel(backend, arrays->pixels, count * sizeof(double[2]), number_packer()), positions},
      make,
      making};
  const Parcel *parcels = delivery.parcels;
  making->observed = (Observed){.points = parcels, .poses = parcels + 1, .pixels = parcels + 2};
  making->positions = parcels + 3;
  backend_deliver(backend, &delivery);
}

void scene_create(Scene *scene, Backend *backend, sheaf_problem *problem, Settings *settings,
                  LayoutStudy *study) {
  *scene = (Scene){
      .backend = backend, .problem = problem, .loss = {settings->loss, settings->loss_scale}};
  const Parcel positions = {.from = problem->points,
                            .bytes = problem->arrays.point_count * sizeof(double[3])};
  Making making = {
      .scene = scene, .arrays = &problem->arrays, .settings = settings, .study = study};
  deliver_for(&making, make_scene, positions);
}

static void make_part(void *context) {
  Making *making = context;
  Scene *part = making->scene;
  layout_create(&part->layout, part->backend, making->arrays, &making->observed,
                part->pose_numbers);
  complete_scene(part, &making->observed, making->settings);
}

void scene_create_part(Scene *part, const Scene *whole, const sheaf_arrays *arrays,
                       const Settings *settings) {
  Backend *backend = whole->backend;
  *part = (Scene){.backend = backend,
                  .problem = whole->problem,
                  .blocks = whole->blocks,
                  .at.first_sharers = whole->at.first_sharers,
                  .loss = whole->loss,
                  .pose_numbers = whole->pose_numbers,
                  .free_entries = whole->free_entries};
  backend_require(backend, scene_least_bytes(arrays, backend->variant));
  Settings own = *settings;
  own.jacobian = JACOBIAN_RECOMPUTE;
  deliver_for(&(Making){.scene = part, .arrays = arrays, .settings = &own}, make_part, (Parcel){0});
}
