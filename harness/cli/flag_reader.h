/* Flags whose names come from tables of options. getopt_long would take any prefix for a name, and
 * has no flags that stand alone or take a following true or false. */
#pragma once

#include <sheaf/sheaf.h>
#include <stdio.h>

/* Start from {.words = argv + 1}. */
typedef struct FlagReader {
  char **words; /* the rest; ends with NULL */
  bool past_flags;
  const char *word;     /* the present one, as typed */
  char name[64];        /* the present flag's, without its dashes; empty for an operand */
  const char *attached; /* what follows its '=', or NULL */
} FlagReader;

/* Moves to the next flag or operand. After "--" all are operands. */
bool flag_next(FlagReader *flags);
/* "-h" is "--help". */
bool flag_is(const FlagReader *flags, const char *name);
/* The present flag's value, or NULL with an error if there is none. */
const char *flag_value(FlagReader *flags, sheaf_error *error);
/* The same for an option of a table, where a boolean may stand alone. */
const char *flag_option_value(FlagReader *flags, const sheaf_option_info *option,
                              sheaf_error *error);
/* Sets `*on`, for a flag that takes no value. */
bool flag_switch(const FlagReader *flags, bool *on, sheaf_error *error);
/* Takes the present word as the command's one operand, which `what` names. */
bool flag_operand(const FlagReader *flags, const char *what, const char **operand,
                  sheaf_error *error);

/* The lines of --help for a table of options. */
void print_option_table(const sheaf_option_info *option_at(size_t index));
