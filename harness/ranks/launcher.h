/* What mpirun or srun has told this process. */
#pragma once

#include "ranks/module.h"

/* The ranks that were started together with this one; 1 without a launcher. */
int64_t launched_ranks(void);
/* Keeps the solves that this process starts from taking themselves for ranks of its job. */
void hide_launcher(void);

/* NULL with an error if it was not built, or its MPI is not installed. */
const MpiModule *load_mpi_module(sheaf_error *error);
