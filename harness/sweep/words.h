/* The value of a plan's key, as a list. */
#pragma once

#include "common/text.h"

#include <sheaf/sheaf.h>

typedef enum WordStyle {
  WORDS_LIST,     /* blanks and commas separate */
  WORDS_INTEGERS, /* the same, but 1,000 is refused as ambiguous */
  WORDS_NUMBERS,  /* the same, and 0,1 too */
  WORDS_SETS,     /* blanks separate, and commas join */
  WORDS_COMMAND,  /* blanks separate */
  WORDS_TEXT,     /* the line is one word */
} WordStyle;

/* Adds the words of one line. A word may stand in single or double quotes, within which a doubled
 * quote is a quote. A word that starts with ';' or '#' begins a comment. */
bool split_words(const char *line, WordStyle style, TextList *words, sheaf_error *error);
