/* Runs the program on the back end under test, in the scratch folder. */
#pragma once

#include "common/files.h"
#include "common/json.h"
#include "formats/fixtures.h"

#include <math.h>

#define SMALL_SCENE "generated:orbit,cameras=8,points=200,seed=1"

extern const char *backend;

/* Takes the back end from the test's argument and enters the scratch folder. False for cuda without
 * a GPU. */
bool begin_tests(int argc, char **argv);

#define start_solve(...) start_sheaf("solve", "--backend", backend, __VA_ARGS__)
#define run_solve(...) finish_program(start_solve(__VA_ARGS__))

/* The log of a solve that must succeed. */
#define solved(...) log_after(run_solve("--log", "run.json", __VA_ARGS__))
const json_t *log_after(Outcome outcome);
/* Like the above, it lasts until the program ends. */
const json_t *must_load(const char *path);

/* A member that must be there, by a path such as "seconds.solve". */
const json_t *member(const json_t *object, const char *path);
double number_in(const json_t *object, const char *path);
const char *text_in(const json_t *object, const char *path);

/* The costs start at the initial one, never rise, and end at the final one, which is verified. */
void assert_sound_history(const json_t *log);
/* The initial cost is as given, and the final one at most 0.1% higher. NaN asks for nothing. */
void assert_costs(const json_t *log, double initial, double final);
