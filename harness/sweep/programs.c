#include "sweep/programs.h"

#include "common/files.h"
#include "common/message.h"
#include "common/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Takes over `candidate`, which may be NULL. Links are kept, since a virtual environment's
 * interpreter is one. */
static bool identify(Program *program, char *candidate) {
  char *found = candidate ? find_program(candidate) : NULL, *here = realpath(".", NULL);
  if (found && stat(found, &program->status) == 0 && sha256_of_file(found, &program->hash, NULL))
    program->path = *found == '/' || !here ? text_copy(found) : text_format("%s/%s", here, found);
  free(candidate);
  free(found);
  free(here);
  return program->path;
}

bool program_find_sheaf(Program *program, const char *name, sheaf_error *error) {
  *program = (Program){.name = text_copy(name ? name : program_invocation_name)};
  return identify(program, name ? text_copy(name) : own_program()) ||
         (name && identify(program, text_format("./%s", name))) ||
         set_error(error, SHEAF_BAD_INPUT, "%s is not a program that can be run", program->name);
}

void program_find_peer(Program *program, const Plan *plan, const char *name, const Program *sheaf) {
  *program = (Program){.name = text_copy(name)};
  if (identify(program, plan_find_path(plan, name)) || strchr(name, '/')) return;
  char *beside = parent_folder(sheaf->path);
  text_append(&beside, "/%s", name);
  if (!identify(program, beside)) identify(program, text_copy(name));
}

void program_free(Program *program) {
  free(program->name);
  free(program->path);
}

bool program_unchanged(const Program *program, sheaf_error *error) {
  struct stat now;
  const struct stat *then = &program->status;
  if (stat(program->path, &now) == 0 && now.st_size == then->st_size &&
      !memcmp(&now.st_mtim, &then->st_mtim, sizeof now.st_mtim))
    return true;
  Sha256 hash;
  return (sha256_of_file(program->path, &hash, NULL) && !strcmp(hash.hex, program->hash.hex)) ||
         set_error(error, SHEAF_BAD_INPUT,
                   "%s changed while the sweep ran, and builds are never mixed", program->name);
}
