/* Checks that the manual's table of options is the library's. Given the manual's path, it rewrites
 * that table instead. */
#include "common/files.h"
#include "common/text.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

static const char HEADING[] = "| Option | Default | Meaning |\n|---|---|---|\n";

static void append_row(char **text, const sheaf_option_info *option) {
  text_append(text, "| `%s` | `%s` | %s", option->name, option->default_value, option->help);
  const bool listed = option->choices && option->type != SHEAF_OPTION_BOOLEAN;
  const char *lead = option->type == SHEAF_OPTION_SET ? ". Any of" : ". One of";
  for (size_t i = 0; listed && option->choices[i]; i++)
    text_append(text, "%s `%s`", i ? "," : lead, option->choices[i]);
  text_append(text, " |\n");
}

static char *with_present_table(const char *manual) {
  const char *start = strstr(manual, HEADING);
  assert_non_null(start);
  char *text = text_format("%.*s%s", (int)(start - manual), manual, HEADING);
  for (size_t i = 0; sheaf_option_at(i); i++) append_row(&text, sheaf_option_at(i));
  text_append(&text, "%s", strstr(start, "\n\n") + 1);
  return text;
}

static void the_manual_lists_the_librarys_options(void **state) {
  (void)state;
  char *path = text_format("%s/docs/solving.md", getenv("SHEAF_SOURCE"));
  const char *manual = scratch_read(path, NULL);
  char *expected = with_present_table(manual);
  const bool current = !strcmp(manual, expected);
  free(expected);
  free(path);
  if (!current) fail_msg("docs/solving.md is out of date: build the target update-docs");
}

int main(int argc, char **argv) {
  if (argc > 1) {
    char *manual = with_present_table(scratch_read(argv[1], NULL));
    const bool saved = save_file(argv[1], manual, strlen(manual), NULL);
    free(manual);
    return saved ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_manual_lists_the_librarys_options)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
