/* The executables that a sweep runs, and their identities. */
#pragma once

#include "common/hash.h"
#include "sweep/plan.h"

#include <sys/stat.h>

typedef struct Program {
  char *name; /* as the user wrote it */
  char *path; /* absolute; NULL if it was not found */
  Sha256 hash;
  struct stat status; /* when it was hashed */
} Program;

/* `name` is NULL for the running program. */
bool program_find_sheaf(Program *program, const char *name, sheaf_error *error);
/* A peer that is not found has no path, which is no error. */
void program_find_peer(Program *program, const Plan *plan, const char *name, const Program *sheaf);
void program_free(Program *program);

/* Refuses a program that was built again since it was found. */
bool program_unchanged(const Program *program, sheaf_error *error);
