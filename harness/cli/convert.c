#include "cli/commands.h"
#include "cli/destinations.h"
#include "cli/flag_reader.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"
#include "datasets/input.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_NAMES "bal, colmap-binary, colmap-text, bundler or ply"

static const char USAGE[] =
    "usage: sheaf datasets convert INPUT OUTPUT [--format FORMAT] [--lossless]\n\n"
    "Writes a problem in another format and says what that format leaves out.\n\n"
    "  --format FORMAT   " FORMAT_NAMES ". Without it OUTPUT\n"
    "                    decides: .txt or .bal is BAL, .out Bundler, .ply PLY, and a folder or\n"
    "                    a new name with no ending COLMAP. A further .gz or .bz2 compresses.\n"
    "  --lossless        write nothing if anything would be lost\n";

static const struct {
  const char *name, *title;
} FORMATS[] = {
    [SHEAF_FORMAT_AUTO] = {"auto", ""},
    [SHEAF_FORMAT_BAL] = {"bal", "a BAL file"},
    [SHEAF_FORMAT_COLMAP_BINARY] = {"colmap-binary", "a binary COLMAP model"},
    [SHEAF_FORMAT_COLMAP_TEXT] = {"colmap-text", "a text COLMAP model"},
    [SHEAF_FORMAT_BUNDLER] = {"bundler", "a Bundler file"},
    [SHEAF_FORMAT_PLY] = {"ply", "a PLY file"},
};

typedef struct Conversion {
  const char *input, *output;
  sheaf_format format;
  bool lossless, help;
} Conversion;

static bool take_format(FlagReader *flags, sheaf_format *format, sheaf_error *error) {
  const char *name = flag_value(flags, error);
  if (!name) return false;
  for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
    if (text_same_name(name, FORMATS[i].name)) {
      *format = (sheaf_format)i;
      return true;
    }
  return set_error(error, SHEAF_BAD_OPTION, "unknown format '%s'; choose " FORMAT_NAMES, name);
}

static bool take_word(FlagReader *flags, Conversion *conversion, sheaf_error *error) {
  if (!*flags->name && !conversion->input)
    return flag_operand(flags, "INPUT", &conversion->input, error);
  if (!*flags->name) return flag_operand(flags, "OUTPUT", &conversion->output, error);
  if (flag_is(flags, "format")) return take_format(flags, &conversion->format, error);
  if (flag_is(flags, "lossless")) return flag_switch(flags, &conversion->lossless, error);
  if (flag_is(flags, "help")) return flag_switch(flags, &conversion->help, error);
  return set_error(error, SHEAF_BAD_OPTION,
                   "unknown option '%s'; convert takes --format and --lossless", flags->word);
}

/* Of the formats, only a model's folder goes without an ending. */
static sheaf_format format_for(const sheaf_problem *problem, const char *output) {
  const bool new_folder = !path_exists(output) && !strchr(basename(output), '.');
  char *path = text_format("%s%s", output, new_folder ? "/" : "");
  const sheaf_format format = sheaf_problem_output_format(problem, path);
  free(path);
  return format;
}

static int convert(const sheaf_problem *problem, const Conversion *conversion) {
  const char *output = destination_named(conversion->output);
  const sheaf_format format =
      conversion->format == SHEAF_FORMAT_AUTO ? format_for(problem, output) : conversion->format;
  sheaf_error error;
  if (sheaf_problem_check_write(problem, output, format, &error)) return report_error(&error);
  size_t omissions = 0;
  for (const char *lost; (lost = sheaf_problem_omission(problem, format, omissions)); omissions++)
    complain("lost in %s: %s", FORMATS[format].title, lost);
  if (omissions && conversion->lossless) {
    complain("%s was not written, because of --lossless", output);
    return EXIT_BAD_USAGE;
  }
  if (sheaf_problem_write(problem, output, format, &error)) return report_error(&error);
  complain("wrote %s as %s", output, FORMATS[format].title);
  return EXIT_DONE;
}

int command_convert(int argc, char **argv) {
  (void)argc;
  Conversion conversion = {0};
  sheaf_error error;
  for (FlagReader flags = {.words = argv + 1}; flag_next(&flags);)
    if (!take_word(&flags, &conversion, &error)) return report_error(&error);
  if (conversion.help || !conversion.output) {
    fputs(USAGE, conversion.help ? stdout : stderr);
    return conversion.help ? EXIT_DONE : EXIT_BAD_USAGE;
  }
  signal(SIGXFSZ, SIG_IGN); /* a quota is then an error with a message */
  Input input;
  if (!input_load(&input, conversion.input, NULL, false, &error)) return report_error(&error);
  const int status = convert(input.problem, &conversion);
  input_free(&input);
  return status;
}
