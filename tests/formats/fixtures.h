/* What the tests of the formats share. Paths and texts last until the program ends. */
#pragma once

#include "formats/samples.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <sheaf/sheaf.h>

sheaf_problem *must_read(const char *path);
const char *must_write(const sheaf_problem *problem, const char *path, sheaf_format format);
/* Reads `from`, writes `to` and returns that. */
const char *must_convert(const char *from, const char *to, sheaf_format format);

/* The message of a read that must fail with `status`. */
const char *read_failure(const char *path, sheaf_status status);

/* `text` with its first `old`, which must be there, replaced. */
const char *replaced(const char *text, const char *old, const char *replacement);
const char *replaced_everywhere(const char *text, char old, const char *replacement);

/* Writes the sample model, with `text` in place of file number `file` unless that is negative. */
const char *sample_model_with(const char *name, int file, const char *text);
const char *model_text(const char *folder, int file); /* without the leading comments */
const char *path_in(const char *folder, const char *name);

/* A seeded scene in front of its cameras. With `mixed`, poses share cameras of every model that
 * BAL's can imitate; otherwise each has a BAL camera. */
sheaf_problem *random_scene(uint64_t seed, int poses, int points, int observations, bool mixed);

double cost_of(const sheaf_problem *problem);
double cost_of_file(const char *path);
/* Bit for bit. */
void assert_same_problem(const sheaf_problem *a, const sheaf_problem *b);
void assert_same_bytes(const char *path, const char *other_path);
int count_entries(const char *folder);
