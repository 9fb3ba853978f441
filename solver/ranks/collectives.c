/* The exchanges between ranks, in an order that lets any of them fail.
 *
 * A rank that has failed leaves the minimizer by a path of its own. So every exchange but a sum
 * opens with a roll call, as does the first sum of a step, and all roll calls look alike: whichever
 * the failed rank answers, the others hear its message. Only between a step's first sum and the
 * next roll call is it unknown what they wait for. Nothing is allocated for a step there, and a
 * rank whose device fails there abandons the job. */
#include "ranks/state.h"
#include "support/error.h"

#include <string.h>

static bool abandon(const sheaf_ranks *table, sheaf_error *failure) {
  if (failure->status == SHEAF_OK)
    fail(failure, SHEAF_DEVICE_ERROR, "an exchange with the other ranks failed");
  if (table->count > 1) table->abandon(table->user, failure);
  return false;
}

/* Returns whether no rank has failed, and sets `flag` if any rank has set it. */
static bool call_roll(const sheaf_ranks *table, sheaf_error *failure, bool *flag) {
  if (table->count == 1) return failure->status == SHEAF_OK;
  double votes[2] = {failure->status != SHEAF_OK, *flag};
  if (!table->sum(table->user, votes, 2)) return abandon(table, failure);
  *flag = votes[1] > 0;
  for (int32_t root = 0; votes[0] > 0 && root < table->count; root++) {
    sheaf_error told = *failure;
    if (!table->broadcast(table->user, &told, sizeof told, root)) return abandon(table, failure);
    if (told.status == SHEAF_OK) continue;
    if (votes[0] == table->count)
      *failure = told;
    else
      fail(failure, told.status, "rank %d: %s", root, told.message);
    return false;
  }
  return true;
}

sheaf_status sheaf_ranks_agree(const sheaf_ranks *ranks, sheaf_error *outcome) {
  call_roll(ranks, outcome, &(bool){false});
  return outcome->status;
}

static void give_up(Ranks *ranks) {
  if (!ranks->is_over) abandon(&ranks->table, &ranks->backend->failure);
  ranks->is_over = true;
}

bool ranks_any(Ranks *ranks, bool own) {
  if (!ranks) return own;
  if (ranks->is_summing) backend_finish(ranks->backend);
  if (ranks->is_summing && backend_failed(ranks->backend)) give_up(ranks);
  ranks->is_summing = false;
  ranks->is_over = ranks->is_over || !call_roll(&ranks->table, &ranks->backend->failure, &own);
  return own;
}

bool ranks_meet(Ranks *ranks) {
  ranks_any(ranks, false);
  return !ranks->is_over;
}

bool ranks_gather(Ranks *ranks, const void *own, void *all, size_t bytes) {
  const sheaf_ranks *table = &ranks->table;
  if (!ranks_meet(ranks)) return false;
  if (table->count == 1)
    memcpy(all, own, bytes);
  else if (!table->gather(table->user, own, all, bytes))
    give_up(ranks);
  return !ranks->is_over;
}

void ranks_broadcast(Ranks *ranks, void *data, size_t bytes, int32_t root) {
  const sheaf_ranks *table = &ranks->table;
  if (ranks_meet(ranks) && table->count > 1 && !table->broadcast(table->user, data, bytes, root))
    give_up(ranks);
}

static void sum_on_host(Ranks *ranks, double *values, int64_t count, double *stage) {
  Backend *backend = ranks->backend;
  const bool is_staged = backend_is_device(backend);
  if (is_staged) backend_download(backend, stage, values, count * sizeof *values);
  if (backend_failed(backend)) return;
  if (!ranks->table.sum(ranks->table.user, is_staged ? stage : values, count)) give_up(ranks);
  if (is_staged) backend_upload(backend, values, stage, count * sizeof *values);
}

void ranks_sum(Ranks *ranks, double *values, int64_t count, double *stage) {
  if (ranks->is_over || (!ranks->is_summing && !ranks_meet(ranks))) return;
  ranks->is_summing = true;
  ranks->summary.sums++;
  ranks->summary.summed_bytes += count * sizeof *values;
  if (ranks->nccl)
    nccl_sum(ranks->nccl, ranks->backend, values, count);
  else if (ranks->table.count > 1)
    sum_on_host(ranks, values, count, stage);
  if (backend_failed(ranks->backend)) give_up(ranks);
}
