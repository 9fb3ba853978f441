#include "sweep/schedule.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/task.h"
#include "sweep/progress.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Starting a process takes about as long as solving for this many points. */
enum { LAUNCH_POINTS = 5000 };

static double problem_weight(const PlanProblem *problem) { return LAUNCH_POINTS + problem->size; }

static int heavier_first(const void *first, const void *second, void *problems) {
  const size_t a = *(const size_t *)first, b = *(const size_t *)second;
  const PlanProblem *all = problems;
  if (all[a].size != all[b].size) return all[a].size > all[b].size ? -1 : 1;
  return (a > b) - (a < b);
}

static size_t *problem_order(const Plan *plan, bool by_size) {
  size_t *order = must_allocate(plan->problem_count, sizeof *order);
  for (size_t i = 0; i < plan->problem_count; i++) order[i] = i;
  if (by_size) qsort_r(order, plan->problem_count, sizeof *order, heavier_first, plan->problems);
  return order;
}

int *assign_shards(const Plan *plan, int count) {
  int *shards = must_allocate(plan->problem_count, sizeof *shards);
  double *loads = must_allocate((size_t)count, sizeof *loads);
  size_t *order = problem_order(plan, true);
  for (size_t i = 0; i < plan->problem_count; i++) {
    int lightest = 0;
    for (int shard = 1; shard < count; shard++)
      if (loads[shard] < loads[lightest]) lightest = shard;
    loads[lightest] += problem_weight(&plan->problems[order[i]]);
    shards[order[i]] = lightest + 1;
  }
  free(loads);
  free(order);
  return shards;
}

Tally tally_problem(const Sweep *sweep, const Plan *plan, size_t problem) {
  Tally tally = {0};
  for (size_t i = 0; i < plan->configuration_count; i++)
    for (int repeat = 0; repeat < plan->repeats; repeat++)
      tally.samples[sweep_sample_state(sweep, problem * plan->configuration_count + i, repeat,
                                       NULL)]++;
  return tally;
}

typedef struct Queue {
  Sweep *sweep;
  const Plan *plan;
  const Schedule *schedule;
  size_t *problems, count;
  atomic_size_t next;
  atomic_bool failed;
  bool *due; /* by cell and repeat */
  Progress progress;
  sheaf_error *error; /* the first */
} Queue;

static bool is_due(const Queue *queue, size_t cell, int repeat) {
  char *damage = NULL;
  const SampleState state = sweep_sample_state(queue->sweep, cell, repeat, &damage);
  if (state == SAMPLE_MISSING && damage) complain("%s; that sample is taken again", damage);
  free(damage);
  return state == SAMPLE_MISSING || (queue->schedule->retry && state != SAMPLE_USABLE);
}

/* What a sample is expected to take, with the warm-up if it is its cell's first. */
static double sample_weight(const Queue *queue, size_t cell, int repeat) {
  const Plan *plan = queue->plan;
  if (cell_configuration(plan, cell)->impossible) return 0;
  bool first = true;
  for (int i = 0; i < repeat && first; i++) first = !queue->due[cell * plan->repeats + i];
  return problem_weight(cell_problem(plan, cell)) * (1 + (first && plan->warmup == WARMUP_CELL));
}

static void enqueue(Queue *queue, size_t problem) {
  const Plan *plan = queue->plan;
  bool any = false;
  for (size_t i = 0; i < plan->configuration_count; i++)
    for (int repeat = 0; repeat < plan->repeats; repeat++) {
      const size_t cell = problem * plan->configuration_count + i;
      const bool due = queue->due[cell * plan->repeats + repeat] = is_due(queue, cell, repeat);
      progress_expect(&queue->progress, due, due ? sample_weight(queue, cell, repeat) : 0);
      any |= due;
    }
  if (any) queue->problems[queue->count++] = problem;
}

static bool take_sample(Queue *queue, size_t cell, int repeat, int device, sheaf_error *error) {
  const char *problem = cell_problem(queue->plan, cell)->name;
  const char *label = cell_configuration(queue->plan, cell)->label;
  progress_begin(&queue->progress, problem, label);
  if (!sweep_sample(queue->sweep, cell, repeat, device, error)) return false;
  char *note = NULL;
  const SampleState state = sweep_sample_state(queue->sweep, cell, repeat, &note);
  progress_end(&queue->progress, problem, label, sample_weight(queue, cell, repeat),
               state == SAMPLE_UNSUPPORTED && repeat > 0 ? NULL : note);
  free(note);
  return true;
}

/* A round takes one sample of every configuration, and starts one later than the round before. So
 * a drift of the machine falls on all of them alike. */
static bool run_rounds(Queue *queue, size_t problem, int device, sheaf_error *error) {
  const Plan *plan = queue->plan;
  const size_t count = plan->configuration_count;
  if (!sweep_claim_problem(queue->sweep, problem, error)) return false;
  for (int repeat = 0; repeat < plan->repeats; repeat++)
    for (size_t i = 0; i < count && !queue->failed; i++) {
      const size_t cell = problem * count + (i + (size_t)repeat) % count;
      if (queue->due[cell * plan->repeats + repeat] &&
          !take_sample(queue, cell, repeat, device, error))
        return false;
    }
  return true;
}

typedef struct Worker {
  Queue *queue;
  int device;
  SideTask task;
} Worker;

static void *work(void *argument) {
  const Worker *worker = argument;
  Queue *queue = worker->queue;
  for (size_t i; !queue->failed && (i = queue->next++) < queue->count;) {
    sheaf_error error;
    if (!run_rounds(queue, queue->problems[i], worker->device, &error) &&
        !atomic_exchange(&queue->failed, true))
      *queue->error = error;
    sweep_release_problem(queue->sweep, queue->problems[i]);
  }
  return NULL;
}

static void run_workers(Queue *queue) {
  const Schedule *schedule = queue->schedule;
  Worker workers[MAX_DEVICES] = {{queue, schedule->device_count ? schedule->devices[0] : -1, {0}}};
  progress_start(&queue->progress);
  for (int i = 1; i < schedule->device_count; i++) {
    workers[i] = (Worker){queue, schedule->devices[i], {0}};
    workers[i].task = side_task_start(work, &workers[i]);
  }
  work(&workers[0]);
  for (int i = 1; i < schedule->device_count; i++) side_task_finish(workers[i].task);
  progress_finish(&queue->progress);
}

bool run_schedule(Sweep *sweep, const Plan *plan, const Schedule *schedule, Tally *tally,
                  sheaf_error *error) {
  Queue queue = {.sweep = sweep,
                 .plan = plan,
                 .schedule = schedule,
                 .problems = must_allocate(plan->problem_count, sizeof(size_t)),
                 .due = must_allocate(plan_cell_count(plan), (size_t)plan->repeats),
                 .progress = {.mutex = PTHREAD_MUTEX_INITIALIZER, .quiet = schedule->quiet},
                 .error = error};
  int *shards = assign_shards(plan, schedule->shard.count);
  size_t *order = problem_order(plan, schedule->device_count > 1);
  for (size_t i = 0; i < plan->problem_count && !queue.failed; i++) {
    if (shards[order[i]] != schedule->shard.index) continue;
    queue.failed = !sweep_check_problem(sweep, order[i], error);
    if (!queue.failed) enqueue(&queue, order[i]);
  }
  if (!queue.failed) run_workers(&queue);
  *tally = (Tally){0};
  for (size_t i = 0; i < plan->problem_count && !queue.failed; i++) {
    if (shards[i] != schedule->shard.index) continue;
    const Tally part = tally_problem(sweep, plan, i);
    for (size_t k = 0; k < COUNT_OF(part.samples); k++) tally->samples[k] += part.samples[k];
  }
  free(shards);
  free(order);
  free(queue.problems);
  free(queue.due);
  return !queue.failed;
}
