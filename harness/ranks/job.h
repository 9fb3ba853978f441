/* The processes that a launcher has started for one solve. Until it joins them, and without a
 * launcher, a process is a job of its own. */
#pragma once

#include <sheaf/ranks.h>

bool job_join(sheaf_error *error);
/* Waits until rank 0 has printed and written all, and returns that rank's exit status. */
int job_leave(int exit_status);

/* Whether this is rank 0, which speaks for all. */
bool job_leads(void);
/* Collective. Returns whether no rank's `outcome` is a failure, and else gives it to all. */
bool job_agree(sheaf_error *outcome);
/* report_error, for an error that all ranks have. */
int job_report_error(const sheaf_error *error);

/* The value of --transport. */
bool job_set_transport(const char *name, sheaf_error *error);
/* Refuses what this job cannot run, and shares a machine's GPUs and cores between its ranks. */
bool job_prepare(sheaf_options *options, sheaf_error *error);
sheaf_status job_create_solver(sheaf_problem *problem, const sheaf_options *options,
                               sheaf_solver **solver, sheaf_error *error);

const char *transport_name(sheaf_transport transport);
