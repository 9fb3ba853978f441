#include "report/gnuplot.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/process.h"

#include <stdlib.h>
#include <string.h>

static const char *const FORMATS[] = {"svg", "pdf", "png"};

/* Spaces take the date's place, so that the file's offsets stay right. */
static bool erase_pdf_date(const char *path) {
  static const char KEY[] = "/CreationDate (";
  size_t size = 0;
  char *bytes = load_file(path, &size, NULL);
  char *date = bytes ? memmem(bytes, size, KEY, sizeof KEY - 1) : NULL;
  const char *end = date ? strchr(date, ')') : NULL;
  if (end) memset(date, ' ', end + 1 - date);
  const bool done = bytes && (!end || save_file(path, bytes, size, NULL));
  free(bytes);
  return done;
}

/* Starting gnuplot takes longer than drawing an SVG, so figures that need no more share a run. */
enum { BATCH_SIZE = 25 };

typedef struct Batch {
  Figure *figures[BATCH_SIZE];
  size_t count;
  char *failure; /* what went wrong, or NULL */
} Batch;

static Batch *make_batches(Document *document, size_t *count) {
  Batch *batches = NULL;
  for (size_t i = 0; i < document->block_count; i++) {
    Figure *figure = document->blocks[i].figure;
    if (!figure) continue;
    Batch *last = *count ? &batches[*count - 1] : NULL;
    if (!last || figure->featured || last->figures[0]->featured || last->count == BATCH_SIZE)
      last = POOL_APPEND(&document->pool, batches, *count);
    last->figures[last->count++] = figure;
  }
  return batches;
}

static void draw_batch(char *program, const char *folder, Batch *batch) {
  Pool pool = {0};
  Figure *first = batch->figures[0];
  char *commands = text_format("formats = '%s'", first->featured ? "svg pdf png" : "svg");
  for (size_t i = 0; i < batch->count; i++)
    text_append(&commands, "; reset; load '%s.gp'", batch->figures[i]->name);
  char *const argv[] = {program, "--default-settings", "-e", pool_keep(&pool, commands), NULL};
  const char *stem = pool_text(&pool, "%s/%s", folder, first->name);
  const char *messages = pool_text(&pool, "%s.log", stem);
  const ChildRequest request = {argv, folder, messages, messages, 0};
  ChildResult result;
  const bool drawn = run_child(&request, &result, NULL) && result.exit_status == 0 &&
                     (!first->featured || erase_pdf_date(pool_text(&pool, "%s.pdf", stem)));
  for (size_t i = 0; i < batch->count; i++) batch->figures[i]->drawn = drawn;
  if (drawn && first->featured)
    first->svg = load_file(pool_text(&pool, "%s.svg", stem), NULL, NULL);
  if (!drawn) {
    const char *said = pool_keep(&pool, load_file(messages, NULL, NULL));
    batch->failure = text_format("%.600s", said ? said : "");
  }
  pool_free(&pool);
}

static void list_pictures(Output *output, const Batch *batch) {
  for (size_t i = 0; i < batch->count; i++)
    for (size_t k = 0; k < (batch->figures[i]->featured ? COUNT_OF(FORMATS) : 1); k++)
      text_list_format(&output->files, "plots/%s.%s", batch->figures[i]->name, FORMATS[k]);
}

bool draw_figures(Document *document, Output *output) {
  Pool *pool = &document->pool;
  const char *found = pool_keep(pool, find_program("gnuplot"));
  char *program = found ? pool_keep(pool, realpath(found, NULL)) : NULL;
  if (!program) {
    complain(
        "gnuplot was not found, so the report has its tables, and the plots' data and scripts, "
        "but no pictures; install it (Debian: gnuplot-nox) and run this again");
    return true;
  }
  /* Cairo 1.18 would compress the date out of reach. */
  setenv("CAIRO_DEBUG_PDF", "1", 1);
  const char *folder = pool_text(pool, "%s/plots", output->staging);
  size_t count = 0, failures = 0;
  Batch *batches = make_batches(document, &count);
#pragma omp parallel for schedule(dynamic)
  for (size_t i = 0; i < count; i++) draw_batch(program, folder, &batches[i]);
  for (size_t i = 0; i < count; i++) {
    const Batch *batch = &batches[i];
    pool_keep(pool, batch->figures[0]->svg);
    if (!pool_keep(pool, batch->failure)) {
      list_pictures(output, batch);
      continue;
    }
    if (!failures)
      complain("gnuplot failed on plots/%s.gp:\n%s", batch->figures[0]->name, batch->failure);
    failures += batch->count;
  }
  if (failures) complain("the report lacks %s", counted_text(pool, failures, "plot"));
  return !failures;
}
