#include "formats/fixtures.h"
#include "support/allocation_faults.h"

typedef struct Trip {
  const char *from, *to;
  sheaf_format format;
} Trip;

static sheaf_status read_and_write(void *user, sheaf_error *error) {
  const Trip *trip = user;
  sheaf_problem *problem;
  sheaf_status status = sheaf_problem_read(trip->from, &problem, error);
  if (status == SHEAF_OK) status = sheaf_problem_write(problem, trip->to, trip->format, error);
  sheaf_problem_free(problem);
  return status;
}

static void every_allocation_of_every_conversion_may_fail(void **state) {
  (void)state;
  const char *bal = scratch_write("in.txt", SAMPLE_BAL),
             *text = sample_model_with("text", 2, replaced(SAMPLE_MODEL[2], "20 1", "20 0"));
  const char *const inputs[] = {
      bal, scratch_write("in.out", SAMPLE_BUNDLER), text,
      must_convert(text, scratch_path("binary"), SHEAF_FORMAT_COLMAP_BINARY),
      must_convert(bal, scratch_path("in.txt.bz2"), 0)};
  static const char *const OUTPUTS[] = {"", "a.txt.gz", "binary", "text", "a.out.bz2", "a.ply"};
  scratch_write("out/mine", "");
  for (int i = 0; i < 5; i++)
    for (sheaf_format format = SHEAF_FORMAT_BAL; format <= SHEAF_FORMAT_PLY; format++) {
      Trip trip = {inputs[i], scratch_path("out/%s", OUTPUTS[format]), format};
      assert_true(fail_each_allocation(read_and_write, &trip) > 10);
    }
  assert_int_equal(count_entries(scratch_path("out")), 6);
}

static sheaf_status create_and_hold(void *arrays, sheaf_error *error) {
  sheaf_problem *problem;
  sheaf_status status = sheaf_problem_create(arrays, &problem, error);
  if (status == SHEAF_OK) status = sheaf_problem_set_constant(problem, SHEAF_POINT, 0, true, error);
  sheaf_problem_free(problem);
  return status;
}

static void every_allocation_of_a_problem_may_fail(void **state) {
  (void)state;
  sheaf_problem *problem = random_scene(1, 3, 4, 9, true);
  sheaf_arrays arrays = *sheaf_problem_arrays(problem);
  assert_true(fail_each_allocation(create_and_hold, &arrays) > 8);
  sheaf_problem_free(problem);
}

static void promised_billions_take_no_memory(void **state) {
  (void)state;
  const char *model = must_convert(sample_model_with("text", -1, NULL), scratch_path("billions"),
                                   SHEAF_FORMAT_COLMAP_BINARY);
  scratch_write_bytes("billions/points3D.bin", &(uint64_t){2000000000}, 8);
  const char *const paths[] = {
      scratch_write("billions.txt", "1000000000 1000000000 2000000000\n0 0 1 1\n"),
      scratch_write("billions.out", "# Bundle file v0.3\n0 1000000000\n0 0 0 1 1 1 2000000000"),
      model};
  largest_allocation();
  for (int i = 0; i < 3; i++) assert_contains(read_failure(paths[i], SHEAF_BAD_INPUT), "file ends");
  assert_true(largest_allocation() < 1 << 20);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_allocation_of_every_conversion_may_fail),
      cmocka_unit_test(every_allocation_of_a_problem_may_fail),
      cmocka_unit_test(promised_billions_take_no_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
