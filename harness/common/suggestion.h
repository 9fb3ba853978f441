/* The known name nearest to a misspelt one. */
#pragma once

#include <sheaf/sheaf.h>
#include <stddef.h>

/* Start from {.word = the misspelt name}, and offer every known name. */
typedef struct Suggestion {
  const char *word;
  const char *nearest; /* NULL while nothing is near enough */
  size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);

/* Refuses a flag that `sheaf COMMAND` lacks, and returns false. `known` ends with NULL. */
bool refuse_flag(const char *name, const char *const *known, const char *command,
                 sheaf_error *error);
