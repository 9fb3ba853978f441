/* What `auto` means, on this machine and for this problem. */
#pragma once

#include "layout/layout.h"
#include "options/settings.h"
#include "problem/problem.h"

/* All but the preconditioner of iterative_schur, and the forcing that goes with it. */
sheaf_status resolve_options(sheaf_options *options, const sheaf_problem *problem,
                             sheaf_error *error);
/* Those depend on how the views are connected. */
void resolve_preconditioner(Settings *settings, Backend *backend, const Layout *layout);
