#include "formats/colmap/colmap.h"
#include "formats/fixtures.h"
#include "problem/problem.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *sample(void) { return sample_model_with("sample", -1, NULL); }

static const char *binary_sample(const char *name) {
  return must_convert(sample(), scratch_path("%s", name), SHEAF_FORMAT_COLMAP_BINARY);
}

static void assert_comes_back_as_sample(const char *folder) {
  const char *back = must_convert(folder, scratch_path("back"), SHEAF_FORMAT_COLMAP_TEXT);
  for (int file = 0; file < MODEL_FILES; file++)
    assert_string_equal(model_text(back, file), SAMPLE_MODEL[file]);
}

static void ids_become_indices(void **state) {
  (void)state;
  sheaf_problem *problem = must_read(sample());
  assert_int_equal(problem->format, SHEAF_FORMAT_COLMAP_TEXT);
  assert_memory_equal(&problem->arrays, ((int64_t[]){3, 3, 3, 3, 8}), 40);
  assert_memory_equal(problem->pose_cameras, ((int32_t[]){0, 0, 1}), 12);
  assert_int_equal(problem->camera_models[2], SHEAF_CAMERA_OPENCV_FISHEYE);
  assert_memory_equal(problem->observation_poses, ((int32_t[]){0, 2, 0}), 12);
  assert_memory_equal(problem->observation_points, ((int32_t[]){0, 1, 1}), 12);
  assert_near(problem->poses[6], -M_PI / 2, 1e-15);
  assert_near(cost_of(problem), (4 + 25) / 2.0, 1e-12);
  sheaf_problem_free(problem);
}

static void everything_survives_text_and_binary(void **state) {
  (void)state;
  assert_comes_back_as_sample(sample());
  assert_comes_back_as_sample(binary_sample("binary"));
}

static void files_as_people_save_them(void **state) {
  (void)state;
  for (int file = 0; file < MODEL_FILES; file++) {
    const char *windows = replaced_everywhere(SAMPLE_MODEL[file], '\n', " \t\r\n");
    assert_comes_back_as_sample(
        sample_model_with("saved", file, replaced(windows, "", "\xef\xbb\xbf# a\r\n\r\n ")));
  }
  static const struct {
    int file;
    const char *old, *replacement;
  } EDITS[] = {{CAMERAS, "SIMPLE_PINHOLE 640", "simple_pinhole\t640.0"},
               {IMAGES, "9 9 -1\n", "9 9 18446744073709551615"},
               {POINTS, " 2.5 ", " nan "},
               {POINTS, " 2.5 ", " 77 "}};
  for (size_t i = 0; i < sizeof EDITS / sizeof *EDITS; i++) {
    const char *text = replaced(SAMPLE_MODEL[EDITS[i].file], EDITS[i].old, EDITS[i].replacement);
    assert_comes_back_as_sample(sample_model_with("saved", EDITS[i].file, text));
  }
}

static void tracks_without_indices_are_read_from_the_images(void **state) {
  (void)state;
  const char *points = replaced(replaced(SAMPLE_MODEL[POINTS], "20 1", "20 0"), "20 2", "20 0");
  const char *folder = sample_model_with("zeros", POINTS, points);
  sheaf_problem *indexed = must_read(sample()), *zeros = must_read(folder);
  assert_same_problem(indexed, zeros);
  assert_string_equal(model_text(must_write(zeros, folder, 0), POINTS), points);
  sheaf_problem_free(indexed);
  sheaf_problem_free(zeros);
}

static void a_frame_follows_its_image(void **state) {
  (void)state;
  sheaf_problem *problem = must_read(sample());
  memcpy(problem->poses + 6, (double[]){0, 0, 0, 4, 5, 6}, 48);
  problem->poses[17] = 8;
  const char *moved = must_write(problem, scratch_path("moved"), 0);
  for (int file = IMAGES; file <= FRAMES; file += FRAMES - IMAGES) {
    const char *expected = replaced(SAMPLE_MODEL[file], "-0.707 0.707 0 0 1 2 3", "1 0 0 0 4 5 6");
    assert_string_equal(model_text(moved, file), replaced(expected, "-1 0 4", "-1 0 8"));
  }
  assert_contains(model_text(moved, POINTS), "5 1 2 0 255 128 0 27.5 ");
  sheaf_problem_free(problem);
}

static void damage_is_named_with_its_file_and_line(void **state) {
  (void)state;
  static const struct {
    int file;
    const char *old, *replacement, *message;
  } FAULTS[] = {
      {CAMERAS, " 240", "",
       "cameras.txt: line 1: expected one of the 3 parameters of SIMPLE_PINHOLE, but the line "
       "ends"},
      {CAMERAS, " 240", " 240 1", "cameras.txt: line 1: expected the end of the line"},
      {CAMERAS, "0.1", "0,1", "not a comma"},
      {CAMERAS, "\n2 ", "\n7 ", "cameras.txt: line 3: this is the second camera with the id 7"},
      {CAMERAS, "7 SIMPLE", "8 SIMPLE",
       "images.txt: line 1: an image's camera id is 7, but cameras.txt has no such"},
      {IMAGES, "20 1 0", "20 0 0", "images.txt: line 1: the quaternion of image 20"},
      {IMAGES, "1 2 3", "1 nan 3", "images.txt: line 3: expected an image's translation"},
      {IMAGES, " b.png", "", "images.txt: line 5: expected an image's name"},
      {IMAGES, "side.jpg\n", "side.jpg\n\n", "found '1.5'; each image takes two lines"},
      {IMAGES, "#2.jpg\n\n", "#2.jpg\n", "found 'b.png'; each image takes two lines"},
      {IMAGES, "9 9 -1", "9 9", "images.txt: line 6: expected a 2D point's 3D point id"},
      {IMAGES, "9 9 -1", "9 9 6",
       "images.txt: line 6: 2D point 1 of image 0 belongs to point 6, but points3D.txt leaves"},
      {POINTS, "1099511627776 0 0 1 1 2 3 2 20 2\n", "",
       "images.txt: line 2: 2D point 2 of image 20"},
      {POINTS, "20 1\n", "21 1\n", "points3D.txt: line 2: a track's image id is 21"},
      {POINTS, "20 1\n", "20 3\n",
       "points3D.txt: line 2: the track of point 5 names 2D point 3 of image 20, which has only 3"},
      {POINTS, "20 1\n", "20 2\n", "which gives its 3D point as 1099511627776"},
      {POINTS, "20 1\n", "20 1 20 1\n", "of image 20 twice"},
      {POINTS, "0 0 0 -1", "0 0 0 -1 20 0", "line 3: the track of point 6 names 2D point 0"},
      {POINTS, "255", "256", "points3D.txt: line 2: a point's colour is 256"},
      {RIGS, "IMU", "LIDAR", "rigs.txt: line 2: a sensor's type"},
      {FRAMES, "11 1", "11 9", "frames.txt: line 1: a frame's rig id is 9"},
      {FRAMES, "1 CAMERA 7 20", "2 CAMERA 7 20 CAMERA 7 3", "frame 11 has two images"},
  };
  for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) {
    const char *text = replaced(SAMPLE_MODEL[FAULTS[i].file], FAULTS[i].old, FAULTS[i].replacement);
    assert_contains(read_failure(sample_model_with("bad", FAULTS[i].file, text), SHEAF_BAD_INPUT),
                    FAULTS[i].message);
  }
}

static void every_cut_of_a_binary_file_is_refused(void **state) {
  (void)state;
  const char *folder = binary_sample("cut");
  for (int file = 0; file < MODEL_FILES; file++) {
    char name[64];
    snprintf(name, sizeof name, "cut/%s.bin", MODEL_FILE_STEMS[file]);
    size_t size;
    const char *path = scratch_path("%s", name), *bytes = scratch_read(path, &size);
    scratch_write_bytes(name, bytes, size + 1);
    assert_contains(read_failure(folder, SHEAF_BAD_INPUT), "more follows");
    for (size_t cut = size; cut-- > 0;) {
      assert_int_equal(truncate(path, (off_t)cut), 0);
      sheaf_problem *problem;
      sheaf_error error;
      assert_int_equal(sheaf_problem_read(folder, &problem, &error), SHEAF_BAD_INPUT);
      assert_contains(error.message, name);
      assert_contains(error.message, "ends early");
    }
    scratch_write_bytes(name, bytes, size);
  }
}

static void lines_that_end_in_a_bare_return_are_no_empty_model(void **state) {
  (void)state;
  const char *model = sample_model_with("mac", CAMERAS, "# Cameras\r7 SIMPLE_PINHOLE 9 9 1 2 3\r");
  assert_contains(read_failure(model, SHEAF_BAD_INPUT), "cameras.txt: line 1: the lines end in a");
}

static void other_models_and_real_rigs_are_refused_by_name(void **state) {
  (void)state;
  const char *fov = sample_model_with("fov", CAMERAS, "1 FOV 9 9 1 1 1 1 1\n");
  assert_contains(read_failure(fov, SHEAF_UNSUPPORTED), "line 1: camera 1 has the model FOV");
  const char *future = sample_model_with("future", CAMERAS, "1 TOROIDAL 9 9 1\n");
  assert_contains(read_failure(future, SHEAF_UNSUPPORTED), "the model TOROIDAL");
  const char *binary = binary_sample("full");
  scratch_write_bytes("full/cameras.bin", (uint32_t[]){1, 0, 7, 6}, 16);
  assert_contains(read_failure(binary, SHEAF_UNSUPPORTED), "camera 7 has the model FULL_OPENCV");
  const char *stereo =
      sample_model_with("stereo", RIGS, replaced(SAMPLE_MODEL[RIGS], "IMU 1", "CAMERA 7"));
  assert_contains(read_failure(stereo, SHEAF_UNSUPPORTED), "rigs.txt: line 2: rig 2 ties camera 7");
}

static void a_near_miss_gets_a_hint(void **state) {
  (void)state;
  const char *model = sample_model_with("project/sparse/0", -1, NULL);
  assert_contains(read_failure(scratch_path("project/sparse"), SHEAF_BAD_INPUT), model);
  assert_contains(read_failure(scratch_path("project"), SHEAF_BAD_INPUT), model);
  assert_contains(read_failure(path_in(model, "images.txt"), SHEAF_BAD_INPUT), "give its folder");
  unlink(path_in(model, "images.txt"));
  assert_contains(read_failure(model, SHEAF_BAD_INPUT), "images.txt: cannot open");
}

static void a_name_that_text_cannot_hold_is_refused(void **state) {
  (void)state;
  const char *folder = binary_sample("names");
  assert_exit(run_program("env", "LC_ALL=C", "sed", "-i", "s/b.png/b\\npng/",
                          path_in(folder, "images.bin")),
              0);
  sheaf_problem *problem = must_read(folder);
  sheaf_error error;
  assert_int_equal(
      sheaf_problem_write(problem, scratch_path("unwritten"), SHEAF_FORMAT_COLMAP_TEXT, &error),
      SHEAF_UNSUPPORTED);
  assert_contains(error.message, "the name of image 0");
  sheaf_problem_free(problem);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ids_become_indices),
      cmocka_unit_test(everything_survives_text_and_binary),
      cmocka_unit_test(files_as_people_save_them),
      cmocka_unit_test(tracks_without_indices_are_read_from_the_images),
      cmocka_unit_test(a_frame_follows_its_image),
      cmocka_unit_test(damage_is_named_with_its_file_and_line),
      cmocka_unit_test(every_cut_of_a_binary_file_is_refused),
      cmocka_unit_test(lines_that_end_in_a_bare_return_are_no_empty_model),
      cmocka_unit_test(other_models_and_real_rigs_are_refused_by_name),
      cmocka_unit_test(a_near_miss_gets_a_hint),
      cmocka_unit_test(a_name_that_text_cannot_hold_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
