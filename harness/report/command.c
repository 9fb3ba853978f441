#include "cli/commands.h"
#include "cli/flag_reader.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/suggestion.h"
#include "report/escape.h"
#include "report/gnuplot.h"
#include "report/sections.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char USAGE[] =
    "usage: sheaf report DIR... [--out DIR] [--baseline NAME] [--title TEXT] [--all-formats]\n\n"
    "Builds report.html, report.md, report.tex, results.csv, tables/ and plots/ from the run logs\n"
    "of one or more sweeps.\n\n"
    "  --out DIR        where to write (default: the first DIR)\n"
    "  --baseline NAME  the configuration or group that speed-ups refer to\n"
    "                   (default: the plan's baseline, else its first configuration)\n"
    "  --title TEXT     the report's title (default: the plan's)\n"
    "  --all-formats    draw PDF and PNG for every problem, however many there are\n";

typedef struct Request {
  const char *out, *baseline, *title;
  TextList folders;
  bool all_formats, help;
} Request;

static void write_files(Output *output, const Document *document, const Study *study) {
  for (size_t i = 0; i < document->block_count; i++) {
    const Table *table = document->blocks[i].table;
    if (!table) continue;
    write_markdown_table(output_begin(output), table);
    output_end(output, "tables/%s.md", table->name);
    write_latex_table(output_begin(output), table);
    output_end(output, "tables/%s.tex", table->name);
  }
  write_csv(output_begin(output), study);
  output_end(output, "results.csv");
  write_latex(output_begin(output), document);
  output_end(output, "report.tex");
  write_markdown(output_begin(output), document);
  output_end(output, "report.md");
  write_html(output_begin(output), document);
  output_end(output, "report.html");
}

static void print_answers(const Document *document, const char *folder) {
  for (size_t i = 0; i < document->block_count; i++)
    if (document->blocks[i].kind == BLOCK_LEAD)
      for (size_t k = i; k <= i + 1; k++) {
        put_plain(stdout, document->blocks[k].text);
        putchar('\n');
      }
  printf("Report: %s/report.html\n", folder);
}

static int write_report(const Study *study, const Request *request) {
  const char *title = request->title ? request->title : "";
  for (size_t i = 0; i < study->folder_count && !*title; i++) title = study->folders[i].title;
  Document document = {0};
  Output output;
  sheaf_error error;
  bool written = output_open(&output, request->out, &error), drawn = false;
  if (written) {
    Report report = {study, NULL, &document, &document.pool, &output, request->all_formats};
    compose_report(&report, *title ? title : "Sheaf benchmark report");
    drawn = !output.error.status && draw_figures(&document, &output);
    write_files(&output, &document, study);
    written = output_commit(&output, &error);
  }
  if (written) print_answers(&document, request->out);
  output_close(&output);
  pool_free(&document.pool);
  return !written ? report_error(&error) : drawn ? EXIT_DONE : EXIT_FAILED;
}

/* A folder named twice would count each of its samples twice. */
static bool named_before(char **paths, int index) {
  struct stat own, other;
  for (int i = 0; i < index; i++)
    if (!stat(paths[index], &own) && !stat(paths[i], &other) && own.st_dev == other.st_dev &&
        own.st_ino == other.st_ino)
      return true;
  return false;
}

static int report_on(char **paths, int path_count, const Request *request) {
  Folder *folders = must_allocate(path_count, sizeof *folders);
  size_t count = 0;
  Study study = {0};
  sheaf_error error;
  bool ready = true;
  for (int i = 0; ready && i < path_count; i++)
    if (!named_before(paths, i)) ready = folder_load(paths[i], &folders[count++], &error);
  if (ready) {
    study_build(&study, folders, count);
    ready = study_choose_baseline(&study, request->baseline, &error);
  }
  const int status = ready ? write_report(&study, request) : report_error(&error);
  pool_free(&study.pool);
  for (size_t i = 0; i < count; i++) folder_free(&folders[i]);
  free(folders);
  return status;
}

static bool take_word(Request *request, FlagReader *flags, sheaf_error *error) {
  if (!*flags->name) {
    text_list_add(&request->folders, flags->word);
    return true;
  }
  if (flag_is(flags, "help")) return flag_switch(flags, &request->help, error);
  if (flag_is(flags, "all-formats")) return flag_switch(flags, &request->all_formats, error);
  const char **text = flag_is(flags, "out")        ? &request->out
                      : flag_is(flags, "baseline") ? &request->baseline
                      : flag_is(flags, "title")    ? &request->title
                                                   : NULL;
  static const char *const KNOWN[] = {"help", "all-formats", "out", "baseline", "title", NULL};
  if (!text) return refuse_flag(flags->name, KNOWN, "report", error);
  if (!(*text = flag_value(flags, error))) return false;
  return **text || set_error(error, SHEAF_BAD_OPTION, "--%s needs a value", flags->name);
}

int command_report(int argc, char **argv) {
  (void)argc;
  Request request = {0};
  sheaf_error error;
  int status = EXIT_DONE;
  for (FlagReader flags = {.words = argv + 1}; status == EXIT_DONE && flag_next(&flags);)
    if (!take_word(&request, &flags, &error)) status = report_error(&error);
  if (status == EXIT_DONE && request.help) {
    fputs(USAGE, stdout);
  } else if (status == EXIT_DONE && !request.folders.count) {
    complain("report needs a sweep's folder");
    fputs(USAGE, stderr);
    status = EXIT_BAD_USAGE;
  } else if (status == EXIT_DONE) {
    if (!request.out) request.out = request.folders.items[0];
    status = report_on(request.folders.items, (int)request.folders.count, &request);
  }
  text_list_free(&request.folders);
  return status;
}
