/* What won, where, and by how much. */
#include "common/text.h"
#include "report/sections.h"

#include <math.h>

static const char *name_of(const Report *report, size_t configuration) {
  return report->machine->configurations[configuration].name;
}

static bool intervals_overlap(Estimate a, Estimate b) {
  return a.coverage > 0 && a.high >= b.low && b.high >= a.low;
}

static bool within_noise(const Machine *machine, size_t first, size_t second) {
  for (size_t p = 0; p < machine->problem_count; p++) {
    const Estimate a = cell_at(machine, p, first)->seconds[CLOCK_SOLVE][MAIN_TARGET];
    const Estimate b = cell_at(machine, p, second)->seconds[CLOCK_SOLVE][MAIN_TARGET];
    if (a.median < b.median && !intervals_overlap(a, b)) return false;
  }
  return true;
}

static void append_margins(const Report *report, const Standing *ranks, char **text) {
  const Machine *machine = report->machine;
  const Standing *first = &ranks[0], *second = &ranks[1];
  if (machine->configuration_count < 2) return;
  const double margin = second->mean_seconds / first->mean_seconds;
  if (second->reached < first->reached)
    text_append(text, " No other configuration gets there on as many problems.");
  else if (isfinite(margin))
    text_append(text, " The next, “%s”, takes %s as long%s.",
                name_of(report, second->configuration), ratio_text(report->pool, margin),
                margin < 1.02 ? ", which is as good as a tie"
                : within_noise(machine, first->configuration, second->configuration)
                    ? ", but no lead over it is beyond the noise"
                    : "");
  if (machine->configurations[first->configuration].is_baseline)
    text_append(text, " The winner is the baseline.");
  else if (isfinite(first->speedup))
    text_append(text, " The speed-up over the baseline (%s) is %s on %s.", machine->baseline,
                ratio_text(report->pool, first->speedup),
                counted_text(report->pool, first->speedup_problems, "problem"));
}

const char *answer_text(const Report *report) {
  Pool *pool = report->pool;
  const Machine *machine = report->machine;
  const Standing *ranks = rank_configurations(pool, machine, MAIN_MEASURE);
  if (!ranks->reached)
    return "No configuration got within 0.1% of the best known cost on any problem.";
  char *text =
      text_format("%s “%s”: it gets within 0.1%% of the best known cost on %zu of %s",
                  machine->configuration_count > 1 ? "The winner is" : "The only configuration is",
                  name_of(report, ranks->configuration), ranks->reached,
                  counted_text(pool, ranks->planned, "problem"));
  if (isfinite(ranks->mean_seconds))
    text_append(&text, ", in %s ms%s", rounded_text(pool, 1e3 * ranks->mean_seconds),
                ranks->reached > 1 ? " (geometric mean)" : "");
  if (machine->configuration_count > 1 && machine->problem_count > 1)
    text_append(&text, ", and is the fastest on %zu", ranks->wins);
  text_append(&text, ".");
  append_margins(report, ranks, &text);
  const Standing *total = rank_configurations(pool, machine, MAIN_MEASURE_WITH_SETUP);
  if (total->reached && total->configuration != ranks->configuration)
    text_append(&text, " With set-up included, “%s” wins instead.",
                name_of(report, total->configuration));
  else if (isfinite(total->mean_seconds))
    text_append(&text, " With set-up included it takes %s ms%s.",
                rounded_text(pool, 1e3 * total->mean_seconds),
                machine->configuration_count > 1 ? " and still wins" : "");
  return pool_keep(pool, text);
}

static void append_count(char **text, size_t count, const char *what) {
  if (count) text_append(text, "%s%zu %s", *text ? ", " : "", count, what);
}

const char *caveat_text(const Report *report) {
  Pool *pool = report->pool;
  const Machine *machine = report->machine;
  size_t samples = 0, missing = 0, failed = 0, stopped = 0, disturbed = 0, mismatched = 0;
  size_t unfrozen = 0, beaten = 0, unplanned = 0;
  for (size_t p = 0; p < machine->problem_count; p++) {
    unfrozen += !machine->problems[p]->frozen && isfinite(machine->problems[p]->best_cost);
    beaten += beats_frozen_cost(machine->problems[p]);
    for (size_t c = 0; c < machine->configuration_count; c++) {
      const Cell *cell = cell_at(machine, p, c);
      unplanned += !cell->planned_count;
      samples += cell->planned_count;
      missing += cell->planned_count - cell->run_count;
      failed += cell->run_count - cell->usable_count;
      stopped += cell->usable_count - cell->reached_count[MAIN_TARGET];
      disturbed += cell->disturbed_count;
      mismatched += cell->mismatch_count;
    }
  }
  char *list = NULL;
  append_count(&list, missing, "missing (the sweep is unfinished)");
  append_count(&list, failed, "failed, timed out or unsupported");
  append_count(&list, stopped, "short of 0.1%");
  append_count(&list, disturbed, "disturbed");
  append_count(&list, mismatched, "with a cost mismatch");
  /* Only a GPU is watched for disturbances. */
  const char *clean = *machine->hardware.gpu ? "none failed or was disturbed" : "none failed";
  char *text =
      text_format("Measured on %s. %s: %s.", machine->name, counted_text(pool, samples, "sample"),
                  pool_keep(pool, list) ? list : clean);
  if (unplanned)
    text_append(&text, " Not every configuration ran on every problem (another loss or preparation "
                       "makes another problem), so compare them problem by problem.");
  if (unfrozen)
    text_append(&text, " For %s no best known cost is frozen, so f* is the sweep's own best.",
                counted_text(pool, unfrozen, "problem"));
  if (beaten)
    text_append(&text, " On %s a run beat the frozen best known cost, which stays the measure.",
                counted_text(pool, beaten, "problem"));
  return pool_keep(pool, text);
}

static Entry margin_entry(const Report *report, size_t problem, int first, int second) {
  if (second == NOBODY) return (Entry){.text = "–"};
  const Estimate a = cell_at(report->machine, problem, first)->seconds[CLOCK_SOLVE][MAIN_TARGET];
  const Estimate b = cell_at(report->machine, problem, second)->seconds[CLOCK_SOLVE][MAIN_TARGET];
  return (Entry){.text = ratio_text(report->pool, b.median / a.median),
                 .detail = a.coverage == 0           ? "one sample"
                           : intervals_overlap(a, b) ? "within noise"
                                                     : NULL};
}

void add_winners(const Report *report) {
  Document *document = report->document;
  const Machine *machine = report->machine;
  Table *table = document_add_table(
      document, "winners",
      "The fastest configuration on each problem: median time to 0.1%, without set-up. A lead is "
      "within noise where the two confidence intervals overlap.",
      "llrlrr");
  table_add_texts(document, table, "Problem", "Fastest", "ms", "Next", "Lead", "Over baseline",
                  NULL);
  for (size_t p = 0; p < machine->problem_count; p++) {
    const int first = fastest_on(machine, p, MAIN_MEASURE, NOBODY);
    table_add_texts(document, table, machine->problems[p]->name, NULL);
    if (first == NOBODY) {
      table_add(document, table, (Entry){.text = "none got there", .trouble = true});
      table_add_texts(document, table, "–", "–", "–", "–", NULL);
      continue;
    }
    const int second = fastest_on(machine, p, MAIN_MEASURE, first);
    table_add_texts(
        document, table, name_of(report, first),
        rounded_text(report->pool, 1e3 * median_seconds(machine, p, first, MAIN_MEASURE)),
        second == NOBODY ? "–" : name_of(report, second), NULL);
    table_add(document, table, margin_entry(report, p, first, second));
    table_add_texts(document, table,
                    ratio_text(report->pool, speedup_on(machine, p, first, MAIN_MEASURE)), NULL);
  }
}

void add_ranking(const Report *report) {
  Document *document = report->document;
  Pool *pool = report->pool;
  const Machine *machine = report->machine;
  Table *table = document_add_table(
      document, "ranking",
      pool_text(
          pool,
          "Geometric means of the time to 0.1%%, and of the speed-up over the baseline (%s). A "
          "configuration that misses one of a mean's problems gets no mean.",
          machine->baseline ? machine->baseline : "none ran here"),
      "lrrrrrr");
  table_add_texts(document, table, "Configuration", "Reached", "Wins", "ms", "Speed-up",
                  "ms with set-up", "Speed-up with set-up", NULL);
  const Standing *ranks = rank_configurations(pool, machine, MAIN_MEASURE);
  for (const Standing *rank = ranks; rank < ranks + machine->configuration_count; rank++) {
    const Standing total = standing_of(machine, rank->configuration, MAIN_MEASURE_WITH_SETUP);
    table_add(
        document, table,
        (Entry){name_of(report, rank->configuration), .best = rank == ranks && rank->reached});
    table_add(document, table,
              (Entry){pool_text(pool, "%zu of %zu", rank->reached, rank->planned),
                      .trouble = rank->reached < rank->planned});
    table_add_texts(document, table, whole_text(pool, (double)rank->wins),
                    rounded_text(pool, 1e3 * rank->mean_seconds), ratio_text(pool, rank->speedup),
                    rounded_text(pool, 1e3 * total.mean_seconds), ratio_text(pool, total.speedup),
                    NULL);
  }
}
