#include "common/files.h"
#include "common/text.h"
#include "datasets/cache.h"
#include "datasets/content_hash.h"
#include "formats/fixtures.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int cache_number;

static int use_new_cache(void **state) {
  (void)state;
  return setenv("SHEAF_CACHE", scratch_path("cache%d", ++cache_number), 1);
}

static const char *only_copy(void) {
  glob_t found;
  assert_int_equal(glob(scratch_path("cache%d/*/*", cache_number), 0, NULL, &found), 0);
  assert_int_equal(found.gl_pathc, 1);
  const char *path = scratch_path("%s", found.gl_pathv[0] + strlen(scratch_path("%s", "")));
  globfree(&found);
  return path;
}

static FileStamp stamp_of(const char *path) {
  FileStamp stamp;
  while (!stamp_file(path, &stamp)) sleep(1); /* on a file system that counts whole seconds */
  return stamp;
}

static void store(const char *path) {
  const FileStamp stamp = stamp_of(path);
  Input input = {.problem = must_read(path)};
  cache_store(path, &stamp, &input);
  input_free(&input);
}

/* If it has one, it must be the file's problem. */
static bool has_copy(const char *path) {
  const FileStamp stamp = stamp_of(path);
  Input input = {0};
  if (!cache_load(path, &stamp, &input)) return false;
  sheaf_problem *parsed = must_read(path);
  assert_same_problem(input.problem, parsed);
  sheaf_problem_free(parsed);
  input_free(&input);
  return true;
}

static void a_change_that_keeps_size_and_time_is_noticed(void **state) {
  (void)state;
  const char *path = scratch_write("a.txt", SAMPLE_BAL);
  assert_false(has_copy(path));
  store(path);
  assert_true(has_copy(path));
  struct stat before;
  assert_int_equal(stat(path, &before), 0);
  scratch_write("a.txt", replaced(SAMPLE_BAL, "150", "151"));
  assert_int_equal(
      utimensat(AT_FDCWD, path, (struct timespec[]){before.st_atim, before.st_mtim}, 0), 0);
  assert_false(has_copy(path));
  store(path);
  assert_true(has_copy(path));
  only_copy();
}

static void a_file_that_changed_while_it_was_read_gets_no_copy(void **state) {
  (void)state;
  const char *path = scratch_write("b.txt", SAMPLE_BAL);
  const FileStamp stamp = stamp_of(path);
  Input input = {.problem = must_read(path)};
  scratch_write("b.txt", replaced(SAMPLE_BAL, "150", "151"));
  cache_store(path, &stamp, &input);
  input_free(&input);
  assert_false(path_exists(getenv("SHEAF_CACHE")));
}

static void no_damaged_copy_is_believed(void **state) {
  (void)state;
  const char *path = scratch_write("c.txt", SAMPLE_BAL);
  store(path);
  const char *copy = only_copy();
  size_t size = 0;
  const char *bytes = scratch_read(copy, &size);
  const int file = open(copy, O_WRONLY);
  size_t believed = 0;
  for (size_t i = 0; i < size; i++) {
    assert_int_equal(pwrite(file, &(char){(char)(bytes[i] ^ 4)}, 1, (off_t)i), 1);
    believed += has_copy(path);
    assert_int_equal(pwrite(file, bytes + i, 1, (off_t)i), 1);
  }
  assert_in_range(believed, 0, 7); /* the header's padding */
  assert_true(has_copy(path));
  assert_int_equal(ftruncate(file, (off_t)size - 1), 0);
  assert_false(has_copy(path));
  close(file);
}

static void the_copy_of_a_deleted_file_goes(void **state) {
  (void)state;
  const char *gone = scratch_write("d.txt", SAMPLE_BAL), *kept = scratch_write("e.txt", SAMPLE_BAL);
  store(gone);
  unlink(gone);
  store(kept);
  only_copy();
  assert_true(has_copy(kept));
}

static Input must_load(const char *path, bool identify) {
  Input input;
  assert_true(input_load(&input, path, NULL, identify, NULL));
  return input;
}

static void a_large_input_is_loaded_from_its_copy(void **state) {
  (void)state;
  sheaf_problem *problem = random_scene(1, 20, 5000, 60000, false);
  const char *path = must_write(problem, scratch_path("large.txt.gz"), SHEAF_FORMAT_BAL);
  stamp_of(path);
  Input first = must_load(path, false);
  const FileStamp written = stamp_of(only_copy());
  Input second = must_load(path, true);
  assert_int_equal(stamp_of(only_copy()).inode, written.inode);
  assert_same_problem(second.problem, problem);
  assert_contains(run_program("sha256sum", path).out, second.sha256.hex);
  assert_int_equal(strlen(second.sha256.hex), 64);

  setenv("SHEAF_CACHE", path_in(path, "impossible"), 1);
  Input uncached = must_load(path, true);
  assert_string_equal(uncached.content_sha256.hex, second.content_sha256.hex);
  input_free(&first);
  input_free(&second);
  input_free(&uncached);
  sheaf_problem_free(problem);
}

static Sha256 hash_of_text(const char *text) {
  sheaf_problem *problem = must_read(scratch_write("hashed.txt", text));
  const Sha256 hash = content_hash(sheaf_problem_arrays(problem));
  sheaf_problem_free(problem);
  return hash;
}

/* The value comes from Python's hashlib and the definition in docs/datasets.md. */
static void the_content_hash_follows_the_numbers_alone(void **state) {
  (void)state;
  const char *expected = "6abb3a5b63c261d0598952f1415cf4fb5b564f23090c0525b5ade42e59e75c36";
  assert_string_equal(hash_of_text(SAMPLE_BAL).hex, expected);
  assert_string_equal(hash_of_text(replaced(SAMPLE_BAL, "150", "\t+1.5E2\r")).hex, expected);
  assert_string_not_equal(hash_of_text(replaced(SAMPLE_BAL, "0.001", "0.002")).hex, expected);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup(name, use_new_cache)
  const struct CMUnitTest tests[] = {
      TEST(a_change_that_keeps_size_and_time_is_noticed),
      TEST(a_file_that_changed_while_it_was_read_gets_no_copy),
      TEST(no_damaged_copy_is_believed),
      TEST(the_copy_of_a_deleted_file_goes),
      TEST(a_large_input_is_loaded_from_its_copy),
      TEST(the_content_hash_follows_the_numbers_alone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
