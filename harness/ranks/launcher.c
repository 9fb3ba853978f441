#include "ranks/launcher.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/process.h"
#include "common/text.h"

#include <dlfcn.h>
#include <stdlib.h>

int64_t launched_ranks(void) {
  const char *wish = getenv("SHEAF_RANKS");
  if (wish && text_same_name(wish, "off")) return 1;
  /* Open MPI; MPICH and srun --mpi=pmi2; srun --mpi=pmix. */
  const char *const sizes[] = {getenv("OMPI_COMM_WORLD_SIZE"), getenv("PMI_SIZE"),
                               getenv("PMIX_RANK") ? getenv("SLURM_STEP_NUM_TASKS") : NULL};
  int64_t count = 1;
  for (size_t i = 0; i < COUNT_OF(sizes); i++)
    if (sizes[i] && text_to_integer(sizes[i], &count)) return count;
  return 1;
}

void hide_launcher(void) {
  if (launched_ranks() > 1) setenv("SHEAF_RANKS", "off", 1);
}

const MpiModule *load_mpi_module(sheaf_error *error) {
  char *program = must_have(own_program()), *folder = parent_folder(program);
  char *beside = text_format("%s/sheaf-mpi.so", folder);
  char *installed = text_format("%s/" INSTALLED_MODULES "/sheaf-mpi.so", folder);
  const char *path = path_exists(beside) ? beside : path_exists(installed) ? installed : NULL;
  /* MPI's own plug-ins look for its symbols among the global ones. */
  void *library = path ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
  const MpiModule *module = library ? dlsym(library, "sheaf_mpi_module") : NULL;
  if (!module)
    set_error(error, SHEAF_UNSUPPORTED,
              "this process is one of %lld ranks, but %s; with SHEAF_RANKS=off each solves alone",
              (long long)launched_ranks(), path ? dlerror() : "this build has no MPI");
  free(program);
  free(folder);
  free(beside);
  free(installed);
  return module;
}
