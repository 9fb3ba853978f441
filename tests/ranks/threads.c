#include "ranks/threads.h"

#include "support/testing.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct Call {
  enum { SUM, GATHER, BROADCAST, LEAVE } kind;
  size_t size;
  int root;
  const void *own;
  void *result;
} Call;

typedef struct Team {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  int count, waiting;
  long round;
  Call calls[MOST_THREADS];
  bool is_out_of_step;
  sheaf_error abandoned;
} Team;

static bool is_broken(const Team *team) { return team->is_out_of_step || team->abandoned.status; }

static void carry_out(Team *team) {
  const Call *calls = team->calls;
  for (int i = 1; i < team->count; i++)
    team->is_out_of_step |= calls[i].kind != calls[0].kind || calls[i].size != calls[0].size ||
                            calls[i].root != calls[0].root;
  if (team->is_out_of_step) return;
  const size_t size = calls[0].size;
  for (int i = 1; calls[0].kind == SUM && i < team->count; i++)
    for (size_t j = 0; j < size / sizeof(double); j++)
      ((double *)calls[0].result)[j] += ((const double *)calls[i].result)[j];
  for (int i = 0; size && i < team->count; i++) {
    if (calls[0].kind != GATHER) memmove(calls[i].result, calls[calls[0].root].result, size);
    for (int j = 0; calls[0].kind == GATHER && j < team->count; j++)
      memcpy((char *)calls[i].result + j * size, calls[j].own, size);
  }
}

/* The last to arrive does the work. */
static bool exchange(Member *member, Call call) {
  Team *team = member->team;
  pthread_mutex_lock(&team->lock);
  const long round = team->round;
  team->calls[member->rank] = call;
  if (!is_broken(team) && ++team->waiting == team->count) {
    carry_out(team);
    team->waiting = 0;
    team->round += !team->is_out_of_step;
    pthread_cond_broadcast(&team->changed);
  }
  while (team->round == round && !is_broken(team)) pthread_cond_wait(&team->changed, &team->lock);
  const bool is_done = team->round != round;
  pthread_mutex_unlock(&team->lock);
  if (!member->solver || call.kind == LEAVE) return is_done;
  member->exchanges++;
  member->vector_sums +=
      call.kind == SUM && call.size == sheaf_solver_ranks(member->solver)->vector_bytes;
  if (member->after_exchange) member->after_exchange(member);
  return is_done;
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the call
static bool sum(void *member, double *values, size_t count) {
  return exchange(member, (Call){.kind = SUM, .size = count * sizeof *values, .result = values});
}

static bool gather(void *member, const void *own, void *all, size_t bytes) {
  return exchange(member, (Call){.kind = GATHER, .size = bytes, .own = own, .result = all});
}

static bool broadcast(void *member, void *data, size_t bytes, int32_t root) {
  return exchange(member, (Call){.kind = BROADCAST, .size = bytes, .root = root, .result = data});
}

static void abandon(void *member, const sheaf_error *error) {
  Team *team = ((Member *)member)->team;
  pthread_mutex_lock(&team->lock);
  if (!is_broken(team)) team->abandoned = *error;
  pthread_cond_broadcast(&team->changed);
  pthread_mutex_unlock(&team->lock);
}

static void *work(void *argument) {
  Member *member = argument;
  const sheaf_ranks ranks = {
      member->rank, member->team->count, member->transport, member, sum, gather, broadcast,
      abandon};
  if (sheaf_solver_create_on_ranks(member->problem, member->options, &ranks, &member->solver,
                                   &member->error) == SHEAF_OK) {
    if (member->before_solve) member->before_solve(member);
    sheaf_solver_solve(member->solver, &member->error);
  }
  exchange(member, (Call){.kind = LEAVE});
  return NULL;
}

sheaf_error run_members(Member *members, int count) {
  Team team = {
      .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .count = count};
  pthread_t threads[MOST_THREADS];
  for (int i = 0; i < count; i++) {
    members[i].team = &team;
    members[i].rank = i;
    if (pthread_create(&threads[i], NULL, work, &members[i]) != 0) abort();
  }
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < count; i++) members[i].team = NULL;
  assert_false(team.is_out_of_step);
  return team.abandoned;
}

void free_members(Member *members, int count) {
  for (int i = 0; i < count; i++) {
    sheaf_solver_free(members[i].solver);
    sheaf_options_free(members[i].options);
    sheaf_problem_free(members[i].problem);
  }
}
