/* Sweep folders made up for tests, and the program run on them. Each test works in a fresh
 * current folder. */
#pragma once

#include "common/files.h"
#include "common/json.h"
#include "common/memory.h"
#include "report/pool.h"
#include "support/testing.h"

#include <stdlib.h>

int enter_scratch(void **state);
int leave_scratch(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

/* Lives until the test ends. */
extern Pool scratch_pool;

/* A run on a problem with f0 = 1000 and f* = 100. Its costs are 1000, 150, 105, 100.5, 100.05 and
 * 100, one `tick` of seconds apart from one tick on, so it reaches 0.1% after five ticks. Set-up
 * takes ten ticks, and each step 7 CG iterations. */
json_t *made_log(const char *problem, const char *label, double tick);
json_t *failed_log(const char *problem, const char *label, const char *status, const char *reason);
/* Merges JSON, written with ' for ", into the log and returns the log. */
json_t *changed(json_t *log, const char *changes);
/* Saves and frees the log, and returns its path. */
const char *add_log(const char *folder, json_t *log);
void add_plan(const char *folder, const char *changes);

/* Writes a sweep in which problems, configurations, reasons and title bear all these names. */
extern const char *const HOSTILE_NAMES[];
void add_hostile_sweep(const char *folder);

/* Runs a program and returns its exit status. Its output and messages go to "said". */
int run_words(char *const *argv);
#define run_sheaf(...) run_words((char *[]){getenv("SHEAF_PROGRAM"), __VA_ARGS__, NULL})

const char *contents(const char *path);
#define assert_holds(path, text) check_holds(path, text, true, __FILE__, __LINE__)
#define assert_lacks(path, text) check_holds(path, text, false, __FILE__, __LINE__)
void check_holds(const char *path, const char *text, bool wanted, const char *file, int line);
