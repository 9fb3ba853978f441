#include "cli/commands.h"
#include "common/memory.h"
#include "common/message.h"
#include "report/escape.h"
#include "report/gnuplot.h"
#include "report/sections.h"

#include <getopt.h>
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
  bool all_formats;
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

int command_report(int argc, char **argv) {
  static const struct option FLAGS[] = {{"out", required_argument, NULL, 'o'},
                                        {"baseline", required_argument, NULL, 'b'},
                                        {"title", required_argument, NULL, 't'},
                                        {"all-formats", no_argument, NULL, 'a'},
                                        {"all_formats", no_argument, NULL, 'a'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  Request request = {0};
  optind = 0;
  for (int flag; (flag = getopt_long(argc, argv, "h", FLAGS, NULL)) != -1;) switch (flag) {
    case 'o': request.out = optarg; break;
    case 'b': request.baseline = optarg; break;
    case 't': request.title = optarg; break;
    case 'a': request.all_formats = true; break;
    case 'h': fputs(USAGE, stdout); return EXIT_DONE;
    default: fputs(USAGE, stderr); return EXIT_BAD_USAGE;
    }
  if (optind == argc || (request.out && !*request.out)) {
    complain(optind == argc ? "report needs a sweep's folder" : "--out needs a folder");
    fputs(USAGE, stderr);
    return EXIT_BAD_USAGE;
  }
  if (!request.out) request.out = argv[optind];
  return report_on(argv + optind, argc - optind, &request);
}
