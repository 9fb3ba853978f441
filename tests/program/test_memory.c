/* The program runs out of host memory: whole files or status 1 with the cause, and never a crash.
 */
#include "common/text.h"
#include "program/solving.h"

#include <stdlib.h>
#include <string.h>

static const char PRELOAD[] = "LD_PRELOAD=" FAILING_ALLOCATOR;

#define SOLVE                                                                                      \
  "solve", "scene.txt", "--backend=cpu", "--num-threads=1", "--num-iterations=1", "--quiet",       \
      "--output=out.txt", "--log=run.json"
#define run_failing(number, ...)                                                                   \
  run_program("env", PRELOAD, number, program_under_test(), __VA_ARGS__)

/* The names of all members, at any depth. */
static void list_members(const json_t *value, char **list) { /* NOLINT(misc-no-recursion) */
  const char *key = NULL;
  const json_t *child = NULL;
  json_object_foreach((json_t *)value, key, child) {
    text_append(list, "%s ", key);
    list_members(child, list);
  }
  for (size_t i = 0; i < json_array_size(value); i++) list_members(json_array_get(value, i), list);
}

static char *members_of_log(void) {
  json_t *log = load_json("run.json", NULL);
  assert_non_null(log);
  char *list = text_copy("");
  list_members(log, &list);
  json_decref(log);
  return list;
}

static long allocations_of(Outcome outcome) {
  assert_exit(outcome, 0);
  return strtol(outcome.err, NULL, 10);
}

static void every_allocation_of_a_solve_may_fail(void **state) {
  (void)state;
  /* Those before main are the CUDA runtime's, which does not check them. */
  const long first = allocations_of(run_failing("FAILING_ALLOCATION=0", "--version"));
  const long last = allocations_of(run_failing("FAILING_ALLOCATION=0", SOLVE));
  assert_true(last > first + 100);
  const char *refined = scratch_read("out.txt", NULL);
  char *whole = members_of_log();
  for (long i = first; i <= last; i++) {
    scratch_write("out.txt", "old");
    char *number = text_format("FAILING_ALLOCATION=%ld", i);
    const Outcome outcome = run_failing(number, SOLVE);
    free(number);
    const char *output = scratch_read("out.txt", NULL);
    if (outcome.status == 0) {
      assert_string_equal(output, refined);
      char *members = members_of_log();
      assert_string_equal(members, whole);
      free(members);
    } else {
      assert_exit(outcome, 1);
      assert_contains(outcome.err, "memory");
      if (strcmp(output, "old") != 0) assert_string_equal(output, refined);
    }
  }
  free(whole);
}

int main(int argc, char **argv) {
#ifdef __SANITIZE_ADDRESS__
  return EXIT_SKIPPED; /* it has an allocator of its own */
#elif defined(__clang__)
  return EXIT_SKIPPED; /* LLVM's OpenMP runtime aborts when an allocation of its own fails */
#endif
  if (!begin_tests(argc, argv)) return EXIT_SKIPPED;
  assert_exit(run_sheaf("datasets", "convert", SMALL_SCENE, "scene.txt"), 0);
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_allocation_of_a_solve_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
