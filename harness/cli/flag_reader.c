#include "cli/flag_reader.h"

#include "common/message.h"
#include "common/text.h"

#include <string.h>

bool flag_next(FlagReader *flags) {
  if (!flags->past_flags && *flags->words && !strcmp(*flags->words, "--")) {
    flags->past_flags = true;
    flags->words++;
  }
  if (!*flags->words) return false;
  const char *word = flags->word = *flags->words++;
  const char *name = flags->past_flags || *word != '-' ? "" : word + strspn(word, "-");
  const size_t length = strcspn(name, "=");
  snprintf(flags->name, sizeof flags->name, "%.*s", (int)length, name);
  flags->attached = name[length] ? name + length + 1 : NULL;
  return true;
}

bool flag_is(const FlagReader *flags, const char *name) {
  return text_same_name(strcmp(flags->name, "h") ? flags->name : "help", name);
}

const char *flag_value(FlagReader *flags, sheaf_error *error) {
  if (flags->attached) return flags->attached;
  if (*flags->words && !text_starts_with(*flags->words, "--")) return *flags->words++;
  set_error(error, SHEAF_BAD_OPTION, "%s needs a value", flags->word);
  return NULL;
}

const char *flag_option_value(FlagReader *flags, const sheaf_option_info *option,
                              sheaf_error *error) {
  const char *next = *flags->words ? *flags->words : "";
  const bool stands_alone = option->type == SHEAF_OPTION_BOOLEAN && !flags->attached &&
                            !text_same_name(next, "true") && !text_same_name(next, "false");
  return stands_alone ? "true" : flag_value(flags, error);
}

bool flag_switch(const FlagReader *flags, bool *on, sheaf_error *error) {
  *on = true;
  return !flags->attached || set_error(error, SHEAF_BAD_OPTION, "--%s takes no value", flags->name);
}

bool flag_operand(const FlagReader *flags, const char *what, const char **operand,
                  sheaf_error *error) {
  if (*operand)
    return set_error(error, SHEAF_BAD_OPTION, "one %s is expected, but there are '%s' and '%s'",
                     what, *operand, flags->word);
  *operand = flags->word;
  return true;
}

enum { HELP_WIDTH = 100, CHOICE_INDENT = 6 };

static void print_choices(const sheaf_option_info *option, int column) {
  const char *separator = option->type == SHEAF_OPTION_SET ? "," : "|";
  for (const char *const *choice = option->choices; *choice; choice++) {
    if (column + (int)strlen(*choice) >= HELP_WIDTH) column = printf("\n%*s", CHOICE_INDENT, "");
    column += printf("%s%s", *choice, choice[1] ? separator : "");
  }
}

void print_option_table(const sheaf_option_info *option_at(size_t index)) {
  const sheaf_option_info *option;
  for (size_t i = 0; (option = option_at(i)); i++) {
    int column = printf("  --");
    for (const char *letter = option->name; *letter; letter++, column++)
      putchar(*letter == '_' ? '-' : *letter);
    if (option->type == SHEAF_OPTION_BOOLEAN)
      printf(" [true|false]");
    else if (option->choices)
      print_choices(option, column + printf(" "));
    else
      printf(option->type == SHEAF_OPTION_INTEGER ? " N" : " X");
    printf("\n        %s (default: %s)\n", option->help, option->default_value);
  }
}
