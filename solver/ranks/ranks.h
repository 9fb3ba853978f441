/* What the minimizer does differently when it is one of several ranks. A single process has NULL
 * for its Ranks, and then none of these does anything.
 *
 * All ranks hold the cameras, and get the same sums over the observations and the same report. So
 * they compute the same steps and take the same decisions, with nobody in charge. */
#pragma once

#include "linear/system.h"

typedef struct Ranks Ranks;

/* The part of `whole` that this rank's back end gets. It shares the parameters' memory. */
sheaf_problem *ranks_problem(Ranks *ranks, sheaf_problem *whole);
/* Makes the system's Jacobian that of all ranks' observations. Before the linear solver is made. */
void ranks_attach(Ranks *ranks, System *system);
void ranks_free(Ranks *ranks);

/* These are collective. A back end's failure on any rank becomes a failure on all. */
Report ranks_report(Ranks *ranks, Report own);
bool ranks_any(Ranks *ranks, bool own);
/* Gives every rank's problem all the points. */
void ranks_finish(Ranks *ranks, sheaf_summary *summary);
