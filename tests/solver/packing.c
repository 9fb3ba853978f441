/* Packed parcels must give back every bit. */
#include "backend/packing.h"
#include "minimizer/solver.h"
#include "schur/backends.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double as_read(double value) {
  char text[64];
  snprintf(text, sizeof text, "%e", value);
  return strtod(text, NULL);
}

/* Of either sign, and evenly spread over the orders of magnitude. */
static double any_size(uint64_t *random, double least, double most) {
  return copysign(least * pow(most / least, test_uniform(random)), test_normal(random));
}

/* Packs one piece, and checks it unless it is a misfit. */
static int32_t form_of(const Packer *packer, const void *values, size_t count) {
  if (!packer) {
    skip();
    return MISFIT;
  }
  _Alignas(32) char packed[PACKED_PIECE];
  const size_t size = packer->item_bytes;
  int32_t form = MISFIT;
  const Parcel parcel = {.from = values, .bytes = count * size, .packer = packer, .forms = &form};
  pack_part(&parcel, 0, sent_bytes(&parcel), packed);
  const Received received = {packed, &form, NULL, packer->makes_flights};
  for (size_t i = 0; i < count && form != MISFIT; i++) {
    if (size == sizeof(double))
      assert_memory_equal(&(double){received_number(received, i)}, (const double *)values + i,
                          size);
    else
      assert_int_equal(received_index(received, i), ((const int32_t *)values)[i]);
  }
  return form;
}

static int32_t form_of_numbers(const double *numbers) {
  return form_of(number_packer(), numbers, NUMBERS_A_PIECE);
}

static void seven_digits_fit(void **state) {
  (void)state;
  double numbers[NUMBERS_A_PIECE] = {0, -0.0, 1, 2, 3, 4, 5, 6, 1e-8, 9999999, 1e-14, 268435455};
  uint64_t random = 1;
  for (int round = 0; round < 50; round++) {
    for (int i = 12; i < NUMBERS_A_PIECE; i++) numbers[i] = as_read(any_size(&random, 1e-8, 1e8));
    assert_int_equal(form_of_numbers(numbers), FORM_DECIMALS);
  }
}

static void floats_fit(void **state) {
  (void)state;
  double numbers[NUMBERS_A_PIECE] = {0, -0.0, FLT_MAX, -FLT_MIN, FLT_TRUE_MIN};
  uint64_t random = 2;
  for (int i = 5; i < NUMBERS_A_PIECE; i++) numbers[i] = (float)any_size(&random, 1e-40, 1e38);
  assert_int_equal(form_of_numbers(numbers), FORM_FLOATS);
}

static void one_number_makes_a_misfit(void **state) {
  (void)state;
  const double odd[] = {nextafter(12.5, 0), -1.0 / 3, 268435457, 0x1p52 + 1,  -DBL_MAX,
                        1234.567891,        1e-15,    1e-300,    DBL_TRUE_MIN};
  double numbers[NUMBERS_A_PIECE];
  for (int is_decimal = 0; is_decimal < 2; is_decimal++) {
    for (int i = 0; i < NUMBERS_A_PIECE; i++) numbers[i] = i / (is_decimal ? 10.0 : 4.0);
    assert_int_equal(form_of_numbers(numbers), is_decimal ? FORM_DECIMALS : FORM_FLOATS);
    for (int i = 0; i < NUMBERS_A_PIECE; i++) {
      const double own = numbers[i];
      numbers[i] = odd[i % (sizeof odd / sizeof *odd)];
      assert_int_equal(form_of_numbers(numbers), MISFIT);
      numbers[i] = own;
    }
  }
}

/* The packer does not divide, so its verdict is tried on both sides of each rounded quotient. */
static void the_neighbours_of_a_decimal_are_misfits(void **state) {
  (void)state;
  double numbers[2] = {0.1};
  uint64_t random = 5;
  for (int round = 0; round < 5000; round++) {
    const double decimal =
        round < 40 ? ldexp(1, round - 13) : as_read(any_size(&random, 1e-8, 1e8));
    numbers[1] = decimal;
    if (round >= 40) assert_int_equal(form_of(number_packer(), numbers, 2), FORM_DECIMALS);
    numbers[1] = nextafter(decimal, 0);
    assert_int_equal(form_of(number_packer(), numbers, 2), MISFIT);
    numbers[1] = nextafter(decimal, 2 * decimal);
    assert_int_equal(form_of(number_packer(), numbers, 2), MISFIT);
  }
}

static void indices_fit_within_sixteen_bits_of_each_other(void **state) {
  (void)state;
  if (!index_packer()) skip();
  const int32_t leasts[] = {0, 1, 65535, 70000, INT32_MAX - 65536};
  int32_t indices[INDICES_A_PIECE];
  uint64_t random = 3;
  for (int round = 0; round < 200; round++) {
    const int32_t least = leasts[round % 5];
    const int count = round % 2 ? INDICES_A_PIECE : 2 + 41 * round;
    for (int i = 0; i < count; i++) indices[i] = least + (int32_t)(65536 * test_uniform(&random));
    const int at = (int)(test_uniform(&random) * (count - 1));
    indices[at] = least;
    indices[at + 1] = least + 65535;
    assert_int_equal(form_of(index_packer()->fallback, indices, count), least);
    indices[at + 1]++;
    assert_int_equal(form_of(index_packer()->fallback, indices, count), MISFIT);
  }
}

/* Between two flights they may do anything. */
static void indices_that_rise_by_one_at_most_fit_flights(void **state) {
  (void)state;
  int32_t indices[INDICES_A_PIECE];
  uint64_t random = 6;
  for (int round = 0; round < 400; round++) {
    const int count = round % 2 ? INDICES_A_PIECE : 2 + 19 * round;
    const double chance = round % 5 / 4.0;
    for (int i = 0; i < count; i++)
      indices[i] = i % STAIRS_A_FLIGHT ? indices[i - 1] + (test_uniform(&random) < chance)
                                       : 1 + (int32_t)((INT32_MAX - 300) * test_uniform(&random));
    assert_int_equal(form_of(index_packer(), indices, count), 0);
    int at = round < 64 ? round / 2 % count : (int)(test_uniform(&random) * count);
    at += at == 0 ? 1 : at % STAIRS_A_FLIGHT ? 0 : -1;
    const int32_t change = indices[at - 1] + (int32_t[]){2, -1, 257}[round % 3] - indices[at];
    for (int i = at; i < count && i % STAIRS_A_FLIGHT; i++) indices[i] += change;
    assert_int_equal(form_of(index_packer(), indices, count), MISFIT);
  }
}

/* As where a filter has left one point in some thousands unobserved. */
static void sorted_indices_with_rare_gaps_fall_back(void **state) {
  (void)state;
  enum { COUNT = 256 * INDICES_A_PIECE };
  if (!index_packer()) skip();
  int32_t *indices = test_calloc(COUNT, sizeof *indices);
  uint64_t random = 7;
  int fallen_back = 0;
  for (int round = 0; round < 10; round++) {
    for (int i = 1; i < COUNT; i++)
      indices[i] = indices[i - 1] + (i % 4 == 1) * (1 + (test_uniform(&random) < 1 / 8000.0));
    Parcel parcel = {.from = indices, .bytes = COUNT * sizeof *indices, .packer = index_packer()};
    choose_packer(&parcel);
    fallen_back += parcel.packer == index_packer()->fallback;
  }
  assert_in_range(fallen_back, 9, 10);
  test_free(indices);
}

enum { POSES = 66000, POINTS = 700001, TRACK = 3 };

/* Each array has misfits at both ends, alone and side by side. The pixels have both other forms. */
static sheaf_problem *make_mixed_problem(void) {
  enum { COUNT = TRACK * POINTS };
  double *zeros = test_calloc(3L * POINTS + 6L * POSES, sizeof *zeros);
  double *pixels = test_calloc(2L * COUNT, sizeof *pixels);
  int32_t *poses = test_calloc(COUNT, sizeof *poses), *points = test_calloc(COUNT, sizeof *points);
  uint64_t random = 4;
  for (int32_t i = 0; i < COUNT; i++) {
    points[i] = i / TRACK;
    poses[i] = i / 40 + i % TRACK * 700;
  }
  for (int32_t i = 0; i < 2 * COUNT; i++) {
    const double pixel = any_size(&random, 1e-3, 1e4);
    pixels[i] = i / NUMBERS_A_PIECE % 3 ? round(1e3 * pixel) / 1e3 : (float)pixel;
  }
  const int32_t odd[] = {0, 5 * INDICES_A_PIECE - 1, 5 * INDICES_A_PIECE, COUNT - 1};
  for (int i = 0; i < 4; i++) {
    const int32_t at = odd[i], near = at + (at % INDICES_A_PIECE ? -1 : 1);
    points[at] = (points[at] + POINTS / 2) % POINTS;
    poses[at] = POSES - 1, poses[near] = 0;
    pixels[2L * at] = test_normal(&random);
  }
  const sheaf_arrays arrays = {POSES, POSES, POINTS, COUNT, 3,      zeros, NULL,
                               NULL,  zeros, zeros,  poses, points, pixels};
  sheaf_problem *problem = NULL;
  assert_int_equal(sheaf_problem_create(&arrays, &problem, NULL), SHEAF_OK);
  test_free(zeros), test_free(pixels), test_free(poses), test_free(points);
  return problem;
}

static const Packer *chosen(Backend *backend, const void *host, size_t bytes, const Packer *first) {
  Parcel parcel = make_parcel(backend, host, bytes, first);
  choose_packer(&parcel);
  return parcel.packer;
}

/* Reads the tracks off the slices. Within one, the observations keep the problem's order. */
static void check_layout(Scene *scene, const sheaf_arrays *arrays) {
  Backend *backend = scene->backend;
  const Layout *layout = &scene->layout;
  const Slice *slices = on_host(backend, layout->slice, layout->slices, sizeof *slices);
  const uint32_t *order = on_host(backend, layout->point_order, POINTS, sizeof *order);
  const int32_t *views = on_host(backend, layout->slot_views, layout->slots, sizeof *views);
  const double *pixels[] = {on_host(backend, layout->pixels[0], layout->slots, sizeof(double)),
                            on_host(backend, layout->pixels[1], layout->slots, sizeof(double))};
  struct {
    int slice, track, seen;
  } *places = backend_host(backend, POINTS, sizeof *places);
  for (int slice = 0; slice < layout->slices; slice++)
    for (int track = 0; track < slices[slice].points; track++) {
      places[order[slices[slice].first_point + track]].slice = slice;
      places[order[slices[slice].first_point + track]].track = track;
    }
  for (int64_t i = 0; i < arrays->observation_count; i++) {
    const int32_t point = arrays->observation_points[i];
    const int64_t slot = slot_of(slices[places[point].slice], layout->lanes, places[point].track,
                                 places[point].seen++);
    assert_in_range(views[slot], 0, POSES - 1);
    assert_int_equal(scene->view_poses[views[slot]], arrays->observation_poses[i]);
    for (int axis = 0; axis < 2; axis++)
      assert_memory_equal(pixels[axis] + slot, arrays->pixels + 2 * i + axis, sizeof(double));
  }
}

static void a_layout_holds_the_observations_as_given(void **state) {
  (void)state;
  sheaf_problem *problem = make_mixed_problem();
  const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
  sheaf_solver *solver = make_solver(problem, "preconditioner=jacobi");
  Backend *backend = &solver->engine.backend;
  check_layout(&solver->engine.scene, arrays);
  const size_t bytes = arrays->observation_count * sizeof(int32_t);
  const Packer *flights = uses_gpu() ? index_packer() : NULL;
  assert_ptr_equal(chosen(backend, arrays->observation_points, bytes, index_packer()), flights);
  assert_ptr_equal(chosen(backend, arrays->observation_poses, bytes, index_packer()),
                   flights ? flights->fallback : NULL);
  assert_ptr_equal(chosen(backend, arrays->pixels, 4 * bytes, number_packer()),
                   flights ? number_packer() : NULL);
  for (int64_t i = 0; i < 2 * arrays->observation_count; i++) problem->pixels[i] /= 3;
  assert_null(chosen(backend, arrays->pixels, 4 * bytes, number_packer()));
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(seven_digits_fit),
      cmocka_unit_test(floats_fit),
      cmocka_unit_test(one_number_makes_a_misfit),
      cmocka_unit_test(the_neighbours_of_a_decimal_are_misfits),
      cmocka_unit_test(indices_fit_within_sixteen_bits_of_each_other),
      cmocka_unit_test(indices_that_rise_by_one_at_most_fit_flights),
      cmocka_unit_test(sorted_indices_with_rare_gaps_fall_back),
      cmocka_unit_test(a_layout_holds_the_observations_as_given)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
