/* An INPUT: a path, a catalogue name, or "generated:SHAPE,cameras=N,points=N,seed=N". */
#pragma once

#include "common/hash.h"
#include "datasets/preparation.h"

#include <jansson.h>

typedef enum InputKind { INPUT_PATH, INPUT_CATALOG, INPUT_GENERATED } InputKind;

/* A path that exists wins over a catalogue name. */
InputKind input_kind(const char *name);

typedef struct Input {
  char *name;
  char *preparation;      /* its canonical text */
  sheaf_problem *problem; /* prepared */
  Sha256 sha256;          /* of the file's bytes; content_sha256 where there is no such file */
  Sha256 content_sha256;  /* of the arrays, before preparation */
  double read_seconds;    /* everything but a download */
  sheaf_format format;    /* of the file; dropping observations leaves a problem without one */
} Input;

/* Fetches, reads or generates, then prepares (NULL: not at all). The hashes are there only with
 * `identify`. After a failure there is nothing to free. */
bool input_load(Input *input, const char *name, const Preparation *preparation, bool identify,
                sheaf_error *error);
void input_free(Input *input);

/* The run log's `problem`. */
json_t *input_record(const Input *input);
