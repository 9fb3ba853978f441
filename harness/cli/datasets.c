#include "cli/commands.h"
#include "cli/destinations.h"
#include "cli/flag_reader.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "datasets/fetch.h"
#include "datasets/recipe.h"

#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: sheaf datasets list [NAME|FAMILY ...]\n"
    "       sheaf datasets fetch NAME|FAMILY|all ...\n"
    "       sheaf datasets info INPUT [--json] [PREPARATION]\n"
    "       sheaf datasets convert INPUT OUTPUT\n"
    "       sheaf datasets generate OUTPUT --shape orbit|street|aerial --cameras N --points N\n"
    "                               [--observations N] [--seed N]\n"
    "       sheaf datasets generate OUTPUT --like INPUT --cameras N --points N\n"
    "                               [--observations N] [--seed N]\n"
    "\n"
    "  list       the catalogue of BAL problems, and which of them are in the cache\n"
    "  fetch      download and verify problems, and print their paths\n"
    "  info       sizes, cost, track lengths and oddities\n"
    "  convert    write a problem in another format\n"
    "  generate   make a scene of some shape, or grow a real problem to a new size\n"
    "\n"
    "$SHEAF_CACHE replaces the cache folder, and $SHEAF_MIRROR the base URL of the downloads.\n";

static int print_usage(bool asked) {
  fputs(USAGE, asked ? stdout : stderr);
  return asked ? EXIT_DONE : EXIT_BAD_USAGE;
}

static bool expand_names(char **words, TextList *names) {
  for (; *words; words++) {
    if (catalog_expand(*words, names)) continue;
    const char *meant = catalog_nearest(*words);
    if (meant)
      complain("the catalogue has no '%s'; did you mean '%s'?", *words, meant);
    else
      complain("the catalogue has no '%s'; see 'sheaf datasets list'", *words);
    text_list_free(names);
    return false;
  }
  return true;
}

static int command_list(int argc, char **argv) {
  TextList names = {0};
  if (!expand_names(argc > 1 ? argv + 1 : (char *[]){"all", NULL}, &names)) return EXIT_BAD_USAGE;
  printf("%-16s%-11s%8s%10s  %s\n", "name", "family", "cameras", "points", "fetched");
  for (size_t i = 0; i < names.count; i++) {
    const CatalogEntry *entry = catalog_find(names.items[i]);
    char *path = download_path(entry);
    printf("%-16s%-11s%8jd%10jd  %s\n", entry->name, entry->family, (intmax_t)entry->cameras,
           (intmax_t)entry->points, path_exists(path) ? "yes" : "no");
    free(path);
  }
  fflush(stdout);
  fprintf(stderr, "\n%s\n", CATALOG_CREDIT);
  text_list_free(&names);
  return EXIT_DONE;
}

/* One failure does not stop the rest. */
static int command_fetch(int argc, char **argv) {
  if (argc < 2) return print_usage(false);
  TextList names = {0};
  if (!expand_names(argv + 1, &names)) return EXIT_BAD_USAGE;
  int status = EXIT_DONE;
  for (size_t i = 0; i < names.count && status != EXIT_BAD_USAGE; i++) {
    const CatalogEntry *entry = catalog_find(names.items[i]);
    char *path = download_path(entry);
    sheaf_error error;
    if (fetch_problem(entry, &error))
      puts(path);
    else
      status = report_error(&error);
    fflush(stdout);
    free(path);
  }
  text_list_free(&names);
  return status;
}

static bool read_recipe(char **words, Recipe *recipe, const char **output, sheaf_error *error) {
  for (FlagReader flags = {.words = words}; flag_next(&flags);) {
    const char *value = *flags.name ? flag_value(&flags, error) : NULL;
    const bool taken = *flags.name ? value && recipe_set(recipe, flags.name, value, error)
                                   : flag_operand(&flags, "OUTPUT", output, error);
    if (!taken) return false;
  }
  return true;
}

static int command_generate(int argc, char **argv) {
  (void)argc;
  Recipe recipe = {0};
  const char *output = NULL;
  sheaf_error error;
  if (!read_recipe(argv + 1, &recipe, &output, &error)) return report_error(&error);
  if (!output) return print_usage(false);
  output = destination_named(output);
  sheaf_problem *problem = NULL;
  const bool written = recipe_make(&recipe, &problem, &error) &&
                       sheaf_problem_write(problem, output, SHEAF_FORMAT_AUTO, &error) == SHEAF_OK;
  if (written) {
    const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
    complain("wrote %s: %s cameras, %s points, %s observations", output,
             count_text(arrays->pose_count).text, count_text(arrays->point_count).text,
             count_text(arrays->observation_count).text);
  }
  sheaf_problem_free(problem);
  return written ? EXIT_DONE : report_error(&error);
}

static bool asks_for_help(char **words) {
  for (FlagReader flags = {.words = words}; flag_next(&flags);)
    if (flag_is(&flags, "help")) return true;
  return false;
}

int command_datasets(int argc, char **argv) {
  static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    bool has_own_help;
  } ACTIONS[] = {
      {"list", command_list, false},         {"fetch", command_fetch, false},
      {"info", command_info, true},          {"convert", command_convert, true},
      {"generate", command_generate, false},
  };
  const bool help = asks_for_help(argv + 1);
  for (size_t i = 0; argc > 1 && i < COUNT_OF(ACTIONS); i++)
    if (!strcmp(argv[1], ACTIONS[i].name) && (!help || ACTIONS[i].has_own_help))
      return ACTIONS[i].run(argc - 1, argv + 1);
  if (argc > 1 && !help) complain("unknown command 'datasets %s'", argv[1]);
  return print_usage(help);
}
