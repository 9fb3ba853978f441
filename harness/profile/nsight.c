#include "profile/nsight.h"

#include "cli/commands.h"
#include "cli/interruption.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Tool {
  const char *name, *title, *viewer, *ending, *output_flag;
  const char *const *arguments;
} Tool;

/* Unless told otherwise, nsys waits for registered NVTX strings only and shows a CUDA graph as one
 * block, and ncu locks the card's clocks, which on a shared card disturbs everyone. */
static const Tool TOOLS[] = {
    {"nsys", "Nsight Systems", "nsys-ui", ".nsys-rep", "--output",
     (const char *const[]){"profile", "--trace=cuda,nvtx", "--capture-range=nvtx",
                           "--nvtx-capture=solve", "--capture-range-end=stop",
                           "--env-var=NSYS_NVTX_PROFILER_REGISTER_ONLY=0",
                           "--cuda-graph-trace=node", "--force-overwrite=true", NULL}},
    {"ncu", "Nsight Compute", "ncu-ui", ".ncu-rep", "--export",
     (const char *const[]){"--nvtx", "--nvtx-include", "solve/", "--clock-control", "none",
                           "--force-overwrite", NULL}},
};

/* What a tool's words mean, the most telling first. */
static const struct {
  const char *sign, *advice;
} DIAGNOSES[] = {
    {"ERR_NVGPUCTRPERM",
     "this user may not read the GPU's performance counters. Run as root (in a container, with "
     "--cap-add=SYS_ADMIN), or have the driver loaded with NVreg_RestrictProfilingToAdminUsers=0"},
    {"resource was unavailable", "another program holds the GPU's counters; pause DCGM or end it"},
    {"LibraryNotLoaded", "the driver's profiling libraries cannot be loaded on this machine"},
    {"mporter binary", "this copy lacks its importer; install the whole of Nsight Systems"},
};

static const Tool *tool_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(TOOLS); i++)
    if (text_same_name(basename(name), TOOLS[i].name)) return &TOOLS[i];
  return NULL;
}

/* A CUDA toolkit is often not in $PATH. */
static char *find_tool(const Tool *tool, const char *given) {
  if (strchr(given, '/')) return find_program(given);
  const char *toolkit = getenv("CUDA_HOME");
  char *usual = text_format("%s/bin/%s", toolkit ? toolkit : "/usr/local/cuda", tool->name);
  char *path = find_program(tool->name);
  if (!path) path = find_program(usual);
  free(usual);
  return path;
}

static TextList tool_command(const Tool *tool, const char *program, const char *report_path,
                             const NsightRequest *nsight, const SolveRequest *solve) {
  TextList words = {0};
  text_list_add(&words, program);
  for (const char *const *word = tool->arguments; *word; word++) text_list_add(&words, *word);
  /* Both tools expand %p and its like in a file's name. */
  char *literal = NULL, *self = own_program();
  for (; *report_path; report_path++)
    text_append(&literal, *report_path == '%' ? "%%%c" : "%c", *report_path);
  text_list_add(&words, tool->output_flag);
  text_list_add(&words, literal ? literal : "");
  for (size_t i = 0; i < nsight->arguments.count; i++)
    text_list_add(&words, nsight->arguments.items[i]);
  text_list_add(&words, self);
  text_list_add(&words, "solve");
  text_list_add(&words, "--quiet");
  solve_request_words(solve, &words);
  free(literal);
  free(self);
  return words;
}

static bool explain_failure(const Tool *tool, const ChildResult *child, const char *messages,
                            sheaf_error *error) {
  enum { SHOWN_BYTES = 2000 };
  const size_t length = strlen(messages);
  const char *cut = length > SHOWN_BYTES ? strchr(messages + length - SHOWN_BYTES, '\n') : NULL;
  fputs(cut ? cut + 1 : messages, stderr);
  for (size_t i = 0; i < COUNT_OF(DIAGNOSES); i++)
    if (strstr(messages, DIAGNOSES[i].sign))
      return set_error(error, SHEAF_DEVICE_ERROR, "%s failed: %s", tool->title,
                       DIAGNOSES[i].advice);
  if (child->signal)
    return set_error(error, SHEAF_DEVICE_ERROR, "%s was ended by signal %d (%s)", tool->title,
                     child->signal, strsignal(child->signal));
  if (child->exit_status)
    return set_error(
        error, child->exit_status == EXIT_BAD_USAGE ? SHEAF_BAD_INPUT : SHEAF_DEVICE_ERROR,
        "%s, or the solve under it, ended with status %d", tool->title, child->exit_status);
  return set_error(error, SHEAF_DEVICE_ERROR, "%s wrote no report", tool->title);
}

/* The report is made in a folder beside its place, so that an old one survives a failure and cannot
 * pass for a new one. */
static bool record(const Tool *tool, const char *program, const char *report_path,
                   const NsightRequest *nsight, const SolveRequest *solve, sheaf_error *error) {
  char *parent = parent_folder(report_path), *folder = text_format("%s/.sheaf-XXXXXX", parent);
  free(parent);
  if (!mkdtemp(folder)) {
    free(folder);
    return set_error(error, SHEAF_WRITE_FAILED, "cannot write %s: %s", report_path,
                     strerror(errno));
  }
  char *staged = text_format("%s/report%s", folder, tool->ending);
  char *messages_path = text_format("%s/messages", folder);
  TextList words = tool_command(tool, program, staged, nsight, solve);
  const ChildRequest request = {words.items, .output_path = messages_path,
                                .error_path = messages_path};
  ChildResult child;
  complain("running %s", program);
  catch_interruptions();
  bool done = run_child(&request, &child, error);
  char *messages = load_file(messages_path, NULL, NULL);
  if (done && (child.exit_status != 0 || !file_size(staged)))
    done = explain_failure(tool, &child, messages ? messages : "", error);
  if (done && rename(staged, report_path) != 0)
    done =
        set_error(error, SHEAF_WRITE_FAILED, "cannot write %s: %s", report_path, strerror(errno));
  if (done) printf("%s wrote %s; open it with %s.\n", tool->title, report_path, tool->viewer);
  remove_tree(folder);
  text_list_free(&words);
  free(messages);
  free(messages_path);
  free(staged);
  free(folder);
  return done;
}

static void print_command(TextList words) {
  char *command = shell_command(words.items);
  puts(command);
  free(command);
  text_list_free(&words);
}

bool run_nsight(const NsightRequest *nsight, const SolveRequest *solve, sheaf_error *error) {
  const Tool *tool = tool_named(nsight->tool);
  if (!tool)
    return set_error(error, SHEAF_BAD_OPTION,
                     "--tool takes nsys or ncu, or a path to either, not '%s'", nsight->tool);
  if (!strcmp(sheaf_options_get(solve->options, "backend"), "cpu"))
    return set_error(error, SHEAF_BAD_OPTION,
                     "%s watches the GPU; profile the CPU back end without --tool", tool->title);
  const char *stem = nsight->report_path ? nsight->report_path : "sheaf-profile";
  char *report_path =
      text_format("%s%s", stem, text_ends_with(stem, tool->ending) ? "" : tool->ending);
  char *program = find_tool(tool, nsight->tool);
  bool done = true;
  if (nsight->dry_run)
    print_command(tool_command(tool, program ? program : nsight->tool, report_path, nsight, solve));
  else if (program)
    done = record(tool, program, report_path, nsight, solve, error);
  else
    done = set_error(error, SHEAF_UNSUPPORTED,
                     "%s was not found. Install %s, which comes with the CUDA toolkit, and add it "
                     "to $PATH or give --tool its path",
                     nsight->tool, tool->title);
  free(program);
  free(report_path);
  return done;
}
