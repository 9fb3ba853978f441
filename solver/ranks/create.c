/* A solver that is one of several ranks. */
#include "minimizer/solver.h"
#include "ranks/methods.h"
#include "ranks/state.h"
#include "support/error.h"

#include <stdlib.h>

void ranks_free(Ranks *ranks) {
  if (!ranks) return;
  nccl_free(ranks->nccl, ranks->is_over);
  share_free(&ranks->share);
  free(ranks->identities);
  free(ranks->reports);
  free(ranks->shares);
  free(ranks);
}

sheaf_problem *ranks_problem(Ranks *ranks, sheaf_problem *whole) {
  return ranks ? &ranks->share.part : whole;
}

static sheaf_status fill_ranks(Ranks *ranks, sheaf_problem *problem, sheaf_error *error) {
  const int32_t count = ranks->table.count;
  ranks->identities = calloc(count, sizeof *ranks->identities);
  ranks->reports = calloc(count, sizeof *ranks->reports);
  ranks->shares = calloc(count, sizeof *ranks->shares);
  if (!ranks->identities || !ranks->reports || !ranks->shares)
    return fail_host_memory(error, count * sizeof(Identity), "the ranks");
  ranks->summary = (sheaf_ranks_summary){
      .count = count, .transport = SHEAF_TRANSPORT_HOST, .shares = ranks->shares};
  return share_create(&ranks->share, problem, ranks->table.rank, count, error);
}

/* All of the set-up that needs no other rank. */
static sheaf_status create_alone(sheaf_problem *problem, const sheaf_options *given,
                                 const sheaf_ranks *table, sheaf_solver **solver,
                                 sheaf_error *error) {
  if (!problem) return fail(error, SHEAF_BAD_INPUT, "a solver needs a problem");
  sheaf_options options;
  if (given)
    options = *given;
  else
    options_reset(&options);
  TRY(choose_rank_methods(&options, error));
  Ranks *ranks = calloc(1, sizeof *ranks);
  if (!ranks) return fail_host_memory(error, sizeof *ranks, "the ranks");
  ranks->table = *table;
  const sheaf_status status = fill_ranks(ranks, problem, error);
  if (status == SHEAF_OK) return solver_create(problem, &options, ranks, solver, error);
  ranks_free(ranks);
  return status;
}

static bool is_sound(const sheaf_ranks *table) {
  return table && 0 <= table->rank && table->rank < table->count &&
         (unsigned)table->transport <= SHEAF_TRANSPORT_NCCL &&
         (table->count == 1 || (table->sum && table->gather && table->broadcast && table->abandon));
}

sheaf_status sheaf_solver_create_on_ranks(sheaf_problem *problem, const sheaf_options *options,
                                          const sheaf_ranks *ranks, sheaf_solver **solver,
                                          sheaf_error *error) {
  const double began = host_seconds();
  if (!solver) return fail(error, SHEAF_BAD_INPUT, "there is no place for the solver");
  *solver = NULL;
  if (!is_sound(ranks))
    return fail(error, SHEAF_BAD_OPTION,
                "the ranks need a rank below their count, a transport and all four functions");
  sheaf_solver *made = NULL;
  sheaf_error outcome = {0};
  outcome.status = create_alone(problem, options, ranks, &made, &outcome);
  if (sheaf_ranks_agree(ranks, &outcome) == SHEAF_OK && made) {
    ranks_connect(made->engine.ranks, &made->options);
    made->summary.setup_seconds = host_seconds() - began;
    backend_status(&made->engine.backend, &outcome);
  }
  if (outcome.status == SHEAF_OK) {
    *solver = made;
    return SHEAF_OK;
  }
  sheaf_solver_free(made);
  if (error) *error = outcome;
  return outcome.status;
}

const sheaf_ranks_summary *sheaf_solver_ranks(const sheaf_solver *solver) {
  return solver && solver->engine.ranks ? &solver->engine.ranks->summary : NULL;
}
