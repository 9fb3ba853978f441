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

/* Returns what went wrong, for the caller to free, or NULL. */
static char *draw_figure(char *program, const char *folder, Figure *figure) {
  Pool pool = {0};
  const char *stem = pool_text(&pool, "%s/%s", folder, figure->name);
  char *const argv[] = {program,
                        "--default-settings",
                        "-e",
                        figure->featured ? "formats = 'svg pdf png'" : "formats = 'svg'",
                        pool_text(&pool, "%s.gp", figure->name),
                        NULL};
  const char *messages = pool_text(&pool, "%s.log", stem);
  const ChildRequest request = {argv, folder, messages, messages, 0};
  ChildResult result;
  figure->drawn = run_child(&request, &result, NULL) && result.exit_status == 0 &&
                  (!figure->featured || erase_pdf_date(pool_text(&pool, "%s.pdf", stem)));
  if (figure->drawn && figure->featured)
    figure->svg = load_file(pool_text(&pool, "%s.svg", stem), NULL, NULL);
  char *cause = NULL;
  if (!figure->drawn) {
    const char *said = pool_keep(&pool, load_file(messages, NULL, NULL));
    cause = text_format("gnuplot failed on plots/%s.gp:\n%.600s", figure->name, said ? said : "");
  }
  pool_free(&pool);
  return cause;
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
  char **causes = pool_allocate(pool, document->block_count, sizeof *causes);
#pragma omp parallel for schedule(dynamic)
  for (size_t i = 0; i < document->block_count; i++)
    if (document->blocks[i].figure)
      causes[i] = draw_figure(program, folder, document->blocks[i].figure);
  size_t failures = 0;
  for (size_t i = 0; i < document->block_count; i++) {
    const Figure *figure = document->blocks[i].figure;
    if (!figure) continue;
    pool_keep(pool, figure->svg);
    if (pool_keep(pool, causes[i]) && !failures++) complain("%s", causes[i]);
    for (size_t k = 0; figure->drawn && k < (figure->featured ? COUNT_OF(FORMATS) : 1); k++)
      text_list_format(&output->files, "plots/%s.%s", figure->name, FORMATS[k]);
  }
  if (failures) complain("the report lacks %s", counted_text(pool, failures, "plot"));
  return !failures;
}
