/* What went wrong in a cell, in words. */
#include "common/text.h"
#include "report/sections.h"

#include <math.h>
#include <string.h>

const char *absence_text(const Cell *cell) {
  if (!cell->run_count) return cell->planned_count ? "missing" : "not planned";
  for (size_t i = 0; i < cell->run_count && 2 * cell->usable_count <= cell->run_count; i++)
    if (!cell->runs[i]->usable) return run_outcome(cell->runs[i]);
  return "not reached";
}

static void begin_item(char **text, size_t count, size_t total, const char *what) {
  text_append(text, "%s%zu of %zu %s", **text ? "; " : "", count, total, what);
}

/* Each kind of failure once, with its first reason. */
static void append_failures(char **text, const Cell *cell) {
  for (size_t i = 0; i < cell->run_count; i++) {
    const Run *run = cell->runs[i];
    size_t count = 0;
    for (size_t j = 0; j < cell->run_count && !run->usable; j++) {
      if (strcmp(cell->runs[j]->status, run->status) != 0) continue;
      if (j < i) break;
      count++;
    }
    if (count) begin_item(text, count, cell->run_count, run_outcome(run));
    if (count && *run->reason) text_append(text, " (%s)", run->reason);
  }
}

static void append_shortfall(char **text, const Cell *cell, const Problem *problem) {
  for (int target = 0; target <= MAIN_TARGET + 1; target++) {
    if (cell->reached_count[target] == cell->usable_count) continue;
    const Run *worst = cell->typical;
    for (size_t i = 0; i < cell->run_count; i++)
      if (cell->runs[i]->final_cost > worst->final_cost) worst = cell->runs[i];
    begin_item(text, cell->usable_count - cell->reached_count[target], cell->run_count,
               "never reached");
    text_append(text, " %s (%s", TARGETS[target].label, run_outcome(worst));
    const double gap = relative_gap(problem, worst->final_cost);
    if (isfinite(gap)) text_append(text, ", %.3g%% above f*", 100 * gap);
    text_append(text, ")");
    return;
  }
}

const char *trouble_text(Pool *pool, const Cell *cell, const Problem *problem) {
  char *text = text_copy("");
  if (cell->run_count < cell->planned_count)
    begin_item(&text, cell->planned_count - cell->run_count, cell->planned_count, "missing");
  append_failures(&text, cell);
  append_shortfall(&text, cell, problem);
  const Run *disturbed = NULL, *mismatched = NULL;
  for (size_t i = cell->run_count; i--;) {
    if (*cell->runs[i]->disturbances) disturbed = cell->runs[i];
    if (cell->runs[i]->cost_mismatch) mismatched = cell->runs[i];
  }
  if (disturbed) {
    begin_item(&text, cell->disturbed_count, cell->run_count, "disturbed");
    text_append(&text, " (%s)", disturbed->disturbances);
  }
  if (mismatched) {
    begin_item(&text, cell->mismatch_count, cell->run_count, "with a cost mismatch");
    if (mismatched->usable)
      text_append(&text, " (logged %s, recomputed %s)", cost_text(pool, mismatched->claimed_cost),
                  cost_text(pool, mismatched->final_cost));
  }
  return pool_keep(pool, text);
}

void add_trouble(const Report *report) {
  const Machine *machine = report->machine;
  Document *document = report->document;
  Table *table = NULL;
  for (size_t p = 0; p < machine->problem_count; p++)
    for (size_t c = 0; c < machine->configuration_count; c++) {
      const char *text = trouble_text(report->pool, cell_at(machine, p, c), machine->problems[p]);
      if (!*text) continue;
      if (!table) {
        table = document_add_table(document, "trouble",
                                   "Every cell with samples that are missing, failed, stopped "
                                   "short, were disturbed or misreported their cost.",
                                   "lll");
        table_add_texts(document, table, "Problem", "Configuration", "Samples", NULL);
      }
      table_add_texts(document, table, machine->problems[p]->name, machine->configurations[c].name,
                      text, NULL);
    }
  if (!table)
    document_add(document, BLOCK_PARAGRAPH,
                 "None: every planned sample ran undisturbed and reached 0.01%.");
}
