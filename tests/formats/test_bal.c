#include "formats/fixtures.h"
#include "problem/problem.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static void assert_reads_as_sample(const char *path) {
  sheaf_problem *clean = must_read(scratch_write("clean.txt", SAMPLE_BAL)),
                *other = must_read(path);
  assert_same_problem(clean, other);
  sheaf_problem_free(clean);
  sheaf_problem_free(other);
}

static void every_number_lands_in_its_place(void **state) {
  (void)state;
  const sheaf_arrays expected = {2,
                                 2,
                                 2,
                                 3,
                                 3,
                                 (double[]){0.1, 0.2, 0.3, 1, 2, -9, 0, 0, 0, -1, 0.5, -8},
                                 NULL,
                                 NULL,
                                 (double[]){500, 0.01, 0.001, 600, 0, 0},
                                 (double[]){0.25, -0.75, 1.5, 1.25, 0.5, -2},
                                 (int32_t[]){0, 1, 1},
                                 (int32_t[]){0, 0, 1},
                                 (double[]){-12.5, 150, 3.25, -4, 7, 8.5}};
  sheaf_problem *made, *read = must_read(scratch_write("sample.txt", SAMPLE_BAL));
  assert_int_equal(sheaf_problem_create(&expected, &made, NULL), SHEAF_OK);
  assert_same_problem(made, read);
  assert_int_equal(sheaf_problem_format(read), SHEAF_FORMAT_BAL);
  assert_string_equal(scratch_read(must_write(made, scratch_path("made"), 0), NULL), SAMPLE_BAL);
  sheaf_problem_free(made);
  sheaf_problem_free(read);
}

static void files_as_people_save_them(void **state) {
  (void)state;
  const char *const texts[] = {
      replaced_everywhere(SAMPLE_BAL, '\n', "\r\n"),
      replaced_everywhere(SAMPLE_BAL, '\n', "\r"),
      replaced_everywhere(SAMPLE_BAL, '\n', " "),
      replaced_everywhere(SAMPLE_BAL, '\n', "  \n\n"),
      replaced_everywhere(SAMPLE_BAL, ' ', "\t "),
      replaced(SAMPLE_BAL, "", "\xef\xbb\xbf"),
      replaced(SAMPLE_BAL, "", "\n# my scene\n"),
      replaced(SAMPLE_BAL, "-2\n", "-2"),
      replaced(SAMPLE_BAL, " 150", " +1.5E+02"),
      replaced(SAMPLE_BAL, "0.25", ".25"),
      replaced(SAMPLE_BAL, "600\n0", "600.\n1e-999"),
      replaced(SAMPLE_BAL, "1 1 7", "+1 1.000000e+00 7"),
  };
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    assert_reads_as_sample(scratch_write("saved.txt", texts[i]));
}

static void damage_is_named_with_its_line(void **state) {
  (void)state;
  static const char *const FAULTS[][3] = {
      {"-2\n", "", "line 27: the file ends early, before a coordinate of point 1"},
      {"-2\n", "-2\n\n4\n", "line 30: more numbers follow"},
      {"-2\n", "-2 end\n", "line 28: expected the end of the file, but found 'end'"},
      {"2 2 3", "2 2 4", "line 5: the camera index of observation 3 is 0.1, which is no whole"},
      {"2 2 3", "2 2 2", "line 25: more numbers follow"},
      {"2 2 3", "2 -2 3", "line 1: the number of points is -2"},
      {"2 2 3", "2 2 9000000000", "between 0 and 2000000000"},
      {"1 1 7", "2 1 7", "line 4: the camera index of observation 2 is 2, which is out of range"},
      {"1 1 7", "1 -1 7", "line 4: the point index of observation 2 is -1"},
      {"1 1 7", "1 4294967297 7", "line 4: the point index of observation 2 is 4294967297"},
      {"500", "nan", "line 11: expected the intrinsics of camera 0, but found 'nan', which is not"},
      {"500", "1e999", "not a finite number"},
      {"500", "+-5", "found '+-5'"},
      {"500", "0x10", "found '0x10'"},
      {"500", "5\x1b[2J", "found '5\\x1b[2J'"},
      {"3.25", "3,25", "line 3: expected x of observation 1, but found '3,25' (numbers take a"},
      {"2 2 3", "<!DOCTYPE html>", "web page"},
      {"2 2 3", "\xff\xfe", "UTF-16"},
      {"2 2 3", "PK\x03\x04", "packed with zip; unpack it first"},
      {"2 2 3",
       "\xfd"
       "7zXZ",
       "packed with xz"},
      {SAMPLE_BAL, " \n", "the file is empty"},
  };
  for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) {
    const char *path = scratch_write("bad.txt", replaced(SAMPLE_BAL, FAULTS[i][0], FAULTS[i][1]));
    assert_contains(read_failure(path, SHEAF_BAD_INPUT), FAULTS[i][2]);
  }
  assert_contains(read_failure(scratch_path("absent"), SHEAF_BAD_INPUT), "No such file");
  assert_contains(read_failure(scratch_path("."), SHEAF_BAD_INPUT), "this is a folder");
  assert_contains(read_failure(scratch_write_bytes("zeros", (char[9]){0}, 9), SHEAF_BAD_INPUT),
                  "binary data");
}

static void compression_is_known_by_content(void **state) {
  (void)state;
  const char *plain = scratch_write("plain.txt", SAMPLE_BAL), *packed = scratch_path("packed.txt");
  const char *split = "head -c 21 \"$1\" | $0 > \"$2\"; tail -c +22 \"$1\" | $0 >> \"$2\"";
  for (int i = 0; i < 2; i++) {
    const char *tool = i ? "gzip" : "bzip2";
    assert_exit(run_program("sh", "-c", split, tool, plain, packed), 0);
    assert_reads_as_sample(packed);
    size_t size;
    const char *bytes = scratch_read(packed, &size);
    assert_contains(read_failure(scratch_write_bytes("cut", bytes, size - 3), SHEAF_BAD_INPUT),
                    "data ends early");
    char flipped[1024];
    memcpy(flipped, bytes, size);
    flipped[size - 6] ^= 1;
    assert_contains(read_failure(scratch_write_bytes("flipped", flipped, size), SHEAF_BAD_INPUT),
                    "data is damaged");
    const char *ours = must_convert(plain, scratch_path("ours.txt.%s", i ? "gz" : "bz2"), 0);
    assert_string_equal(run_program(tool, "-dc", ours).out, SAMPLE_BAL);
  }
  assert_reads_as_sample(scratch_write("misnamed.txt.bz2", SAMPLE_BAL));
}

static void a_pipe_is_read(void **state) {
  (void)state;
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  assert_int_equal(write(ends[1], SAMPLE_BAL, strlen(SAMPLE_BAL)), strlen(SAMPLE_BAL));
  close(ends[1]);
  char path[32];
  snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
  assert_reads_as_sample(path);
  close(ends[0]);
}

static void writing_and_reading_keeps_every_bit(void **state) {
  (void)state;
  static const double ODD[] = {-0.0, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 0.1 + 0.2, 1e23};
  static const char *const NAMES[] = {"same.txt", "same.txt.gz", "same.txt.bz2"};
  for (uint64_t seed = 0; seed < 30; seed++) {
    sheaf_problem *problem = random_scene(seed, 1 + (int)seed, 20, 7 * (int)seed, false);
    for (int i = 0; i < 54; i++)
      problem->points[i] = ldexp(problem->points[i], (int)((seed * 54 + i) * 37 % 2080) - 1070);
    memcpy(problem->points + 54, ODD, sizeof ODD);
    sheaf_problem *back = must_read(must_write(problem, scratch_path("%s", NAMES[seed % 3]), 0));
    assert_same_problem(problem, back);
    sheaf_problem_free(problem);
    sheaf_problem_free(back);
  }
}

/* Large enough for several windows, chunks and batches. */
static void threads_change_nothing(void **state) {
  (void)state;
  sheaf_problem *problem = random_scene(5, 30, 9000, 50000, false);
  const char *paths[] = {scratch_path("one.txt.gz"), scratch_path("five.txt.gz")};
  for (int i = 0; i < 2; i++) {
    omp_set_num_threads(1 + 4 * i);
    sheaf_problem *back = must_read(must_write(problem, paths[i], 0));
    assert_same_problem(problem, back);
    sheaf_problem_free(back);
  }
  assert_same_bytes(paths[0], paths[1]);
  const char *plain = must_write(problem, scratch_path("long.txt"), 0);
  sheaf_problem *back = must_read(plain);
  assert_same_problem(problem, back);
  assert_exit(run_program("sed", "-i", "40000s/$/x/;45000s/$/y/", plain), 0);
  assert_contains(read_failure(plain, SHEAF_BAD_INPUT),
                  "line 40000: expected y of observation 39998");
  sheaf_problem_free(problem);
  sheaf_problem_free(back);
}

static const char *bomb(const char *start, char filling) {
  static char block[1 << 20];
  memset(block, filling, sizeof block);
  const char *path = scratch_path("bomb.gz");
  gzFile file = gzopen(path, "wb1");
  gzputs(file, start);
  for (int i = 0; i < 24; i++) gzwrite(file, block, sizeof block);
  gzclose(file);
  return path;
}

static void endless_blanks_and_words_are_refused(void **state) {
  (void)state;
  assert_contains(read_failure(bomb("1 1 1\n", ' '), SHEAF_BAD_INPUT), "nearly all blanks");
  assert_contains(read_failure(bomb("1 1 1\n0 0 ", '0'), SHEAF_BAD_INPUT), "1024 characters");
}

/* The locale is built here, since few machines have one with a decimal comma installed. */
static void the_locale_changes_nothing(void **state) {
  (void)state;
  const char *source =
      scratch_write("comma.def", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\n"
                                 "grouping -1\nEND LC_NUMERIC\n");
  const char *letters = scratch_write("comma.map", "<code_set_name> ANSI_X3.4-1968\nCHARMAP\n"
                                                   "<U0000>..<U007F> \\x00\nEND CHARMAP\n");
  run_program("localedef", "-c", "-f", letters, "-i", source, scratch_path("comma"));
  setenv("LOCPATH", scratch_path("."), 1);
  if (!setlocale(LC_NUMERIC, "comma")) skip();
  assert_string_equal(localeconv()->decimal_point, ",");
  const char *path = scratch_write("local.txt", replaced(SAMPLE_BAL, "600\n0", "600\n1.5e-999"));
  assert_string_equal(scratch_read(must_convert(path, path, 0), NULL), SAMPLE_BAL);
  setlocale(LC_NUMERIC, "C");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_number_lands_in_its_place),
      cmocka_unit_test(files_as_people_save_them),
      cmocka_unit_test(damage_is_named_with_its_line),
      cmocka_unit_test(compression_is_known_by_content),
      cmocka_unit_test(a_pipe_is_read),
      cmocka_unit_test(writing_and_reading_keeps_every_bit),
      cmocka_unit_test(threads_change_nothing),
      cmocka_unit_test(endless_blanks_and_words_are_refused),
      cmocka_unit_test(the_locale_changes_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
