#include "compare/findings.h"

#include "common/files.h"
#include "common/json.h"
#include "common/text.h"
#include "report/document.h"
#include "report/escape.h"

#include <math.h>
#include <string.h>

static const char *const VERDICTS[] = {"skipped", "pass", "inconclusive", "regression"};

static size_t count_of(const Gate *gate, const Pair *pairs, Verdict verdict) {
  size_t count = 0;
  for (size_t i = 0; i < gate->cell_count; i++) count += pairs[i].verdict == verdict;
  return count;
}

static const char *tally_text(Pool *pool, const Gate *gate, const Pair *pairs) {
  return pool_text(
      pool, "%s: %zu regressed, %zu inconclusive, %zu passed, %zu skipped.%s",
      counted_text(pool, gate->cell_count, "cell"), count_of(gate, pairs, VERDICT_REGRESSION),
      count_of(gate, pairs, VERDICT_INCONCLUSIVE), count_of(gate, pairs, VERDICT_PASS),
      count_of(gate, pairs, VERDICT_SKIPPED),
      nothing_compared(pairs, gate->cell_count) ? " No cell has results under both builds." : "");
}

static const char *change_text(Pool *pool, const Timing *timing) {
  return isnan(timing->ratio) ? "–" : pool_text(pool, "%+.1f%%", 100 * (timing->ratio - 1));
}

/* The sample's own `sheaf solve` line, as `sheaf profile` and without its outputs. NULL for a cell
 * that did not regress, and for a peer. */
static const char *profile_command(Pool *pool, const Pair *pair) {
  const Side *side = &pair->sides[NEW];
  if (pair->verdict != VERDICT_REGRESSION || strcmp(side->runs[0]->solver, "sheaf") != 0)
    return NULL;
  json_t *log = load_json(side->runs[0]->path, NULL);
  const json_t *solve = json_object_get(json_object_get(log, "sample"), "command");
  TextList words = {0};
  for (size_t i = 0; i < json_array_size(solve); i++) {
    const char *word = json_string_value(json_array_get(solve, i));
    if (!word || !strcmp(word, "--quiet") || text_starts_with(word, "--log=")) continue;
    if (!strcmp(word, "--log"))
      i++;
    else
      text_list_add(&words, i == 1 ? "profile" : word);
  }
  json_decref(log);
  char *const plain[] = {"sheaf", "profile", pool_text(pool, "%s", pair->problem), NULL};
  const char *command = pool_keep(pool, shell_command(words.count > 2 ? words.items : plain));
  text_list_free(&words);
  return command;
}

static void print_line(FILE *stream, const char *text) {
  put_plain(stream, text);
  fputc('\n', stream);
}

void print_findings(FILE *stream, const Gate *gate, const Pair *pairs) {
  Pool pool = {0};
  for (const Pair *pair = pairs; pair < pairs + gate->cell_count; pair++) {
    const Timing *solve = &pair->timings[CLOCK_SOLVE];
    const char *times =
        isnan(solve->ratio)
            ? ""
            : pool_text(&pool, ": %s -> %s (%s; %zu and %zu samples)",
                        seconds_text(solve->medians[BASE]).text,
                        seconds_text(solve->medians[NEW]).text, change_text(&pool, solve),
                        pair->sides[BASE].count, pair->sides[NEW].count);
    print_line(stream, pool_text(&pool, "%-13s %s, %s%s", VERDICTS[pair->verdict], pair->problem,
                                 pair->label, times));
    const char *command = profile_command(&pool, pair);
    if (*pair->finding) print_line(stream, pool_text(&pool, "%14s%s", "", pair->finding));
    if (command) print_line(stream, pool_text(&pool, "%14s%s", "", command));
  }
  fprintf(stream, "\nVerdict: %s. %s\n", VERDICTS[overall_verdict(pairs, gate->cell_count)],
          tally_text(&pool, gate, pairs));
  pool_free(&pool);
}

static void add_row(Document *document, Table *table, const Pair *pair) {
  Pool *pool = &document->pool;
  const Timing *solve = &pair->timings[CLOCK_SOLVE];
  table_add(document, table,
            (Entry){VERDICTS[pair->verdict], .best = pair->verdict == VERDICT_REGRESSION});
  table_add_texts(document, table, pair->problem, pair->label,
                  rounded_text(pool, 1e3 * solve->medians[BASE]),
                  rounded_text(pool, 1e3 * solve->medians[NEW]), change_text(pool, solve),
                  change_text(pool, &pair->timings[CLOCK_TOTAL]),
                  pool_text(pool, "%zu + %zu", pair->sides[BASE].count, pair->sides[NEW].count),
                  pair->finding, NULL);
}

static void write_summary(FILE *stream, const Gate *gate, const Pair *pairs) {
  Document document = {0};
  Pool *pool = &document.pool;
  const Pair *end = pairs + gate->cell_count;
  document_add(
      &document, BLOCK_HEADING,
      pool_text(pool, "Sheaf performance: %s", VERDICTS[overall_verdict(pairs, gate->cell_count)]));
  Table *table = document_add_table(
      &document, "cells",
      pool_text(
          pool,
          "%s A cell passes once a slowdown of %g%% in the solve, and of %g%% with set-up, is "
          "ruled out.",
          tally_text(pool, gate, pairs), 100 * gate->thresholds[CLOCK_SOLVE],
          100 * gate->thresholds[CLOCK_TOTAL]),
      "lllrrrrrl");
  table_add_texts(&document, table, "Verdict", "Problem", "Configuration", "Base, ms", "New, ms",
                  "Solve", "With set-up", "Samples", "Finding", NULL);
  for (int verdict = VERDICT_REGRESSION; verdict >= VERDICT_SKIPPED; verdict--)
    for (const Pair *pair = pairs; pair < end; pair++)
      if ((int)pair->verdict == verdict) add_row(&document, table, pair);
  for (const Pair *pair = pairs; pair < end; pair++) {
    const char *command = profile_command(pool, pair);
    if (!command) continue;
    document_add(&document, BLOCK_PARAGRAPH,
                 pool_text(pool, "To profile %s, %s:", pair->problem, pair->label));
    document_add(&document, BLOCK_COMMAND, command);
  }
  write_markdown(stream, &document);
  pool_free(pool);
}

static void write_attribute(FILE *stream, const char *name, const char *value) {
  fprintf(stream, " %s=\"", name);
  put_markup(stream, value);
  fputc('"', stream);
}

static void write_case(FILE *stream, Pool *pool, const Pair *pair) {
  static const char *const ELEMENTS[] = {"skipped", NULL, "error", "failure"};
  const char *element = ELEMENTS[pair->verdict], *command = profile_command(pool, pair);
  fputs("    <testcase", stream);
  write_attribute(stream, "classname", pair->problem);
  write_attribute(stream, "name", pair->label);
  fprintf(stream, " time=\"%.6f\"%s\n", fmax(pair->timings[CLOCK_SOLVE].medians[NEW], 0),
          element ? ">" : "/>");
  if (!element) return;
  fprintf(stream, "      <%s", element);
  if (pair->verdict != VERDICT_SKIPPED) write_attribute(stream, "type", VERDICTS[pair->verdict]);
  write_attribute(stream, "message", pair->finding);
  fputc('>', stream);
  put_markup(stream, command ? command : "");
  fprintf(stream, "</%s>\n    </testcase>\n", element);
}

/* An inconclusive cell is an error, so that no CI server shows it as green. */
static void write_junit(FILE *stream, const Gate *gate, const Pair *pairs) {
  Pool pool = {0};
  const size_t skipped = count_of(gate, pairs, VERDICT_SKIPPED);
  const bool empty = nothing_compared(pairs, gate->cell_count);
  fprintf(stream,
          "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
          "  <testsuite name=\"sheaf compare\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
          "skipped=\"%zu\">\n",
          gate->cell_count + empty, count_of(gate, pairs, VERDICT_REGRESSION),
          count_of(gate, pairs, VERDICT_INCONCLUSIVE) + empty, skipped);
  for (size_t i = 0; i < gate->cell_count; i++) write_case(stream, &pool, &pairs[i]);
  if (empty)
    write_case(stream, &pool,
               &(Pair){"sheaf", "compare", .verdict = VERDICT_INCONCLUSIVE,
                       .finding = "no cell could be compared"});
  fputs("  </testsuite>\n</testsuites>\n", stream);
  pool_free(&pool);
}

bool save_findings(const char *folder, const Gate *gate, const Pair *pairs, sheaf_error *error) {
  Pool pool = {0};
  bool saved = make_folders(folder, error);
  for (int junit = 0; junit < 2 && saved; junit++) {
    AtomicFile file;
    saved = atomic_file_open(
        &file, pool_text(&pool, "%s/%s", folder, junit ? "junit.xml" : "compare.md"), error);
    if (!saved) break;
    (junit ? write_junit : write_summary)(file.stream, gate, pairs);
    saved = atomic_file_commit(&file, error);
  }
  pool_free(&pool);
  return saved;
}
