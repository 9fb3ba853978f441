#include "sweep/words.h"

#include "common/memory.h"
#include "common/message.h"
#include "datasets/recipe.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t", DIGITS[] = "0123456789";

static bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
static bool is_quote(char letter) { return letter == '"' || letter == '\''; }
static bool ends_line(const char *rest) { return !*rest || *rest == ';' || *rest == '#'; }
static const char *after_blanks(const char *rest) { return rest + strspn(rest, BLANKS); }

/* Copies what stands between the quotes. Returns the text after them, or NULL if they stay open. */
static const char *copy_quoted(const char *rest, char **end) {
  const char quote = *rest++;
  for (; *rest; rest++) {
    if (*rest == quote && *++rest != quote) return rest;
    *(*end)++ = *rest;
  }
  return NULL;
}

/* Whether the comma before `rest` is part of the word, as in generated:orbit,seed=1. */
static bool comma_joins(const char *word, const char *rest, WordStyle style) {
  if (style == WORDS_SETS) return !ends_line(rest);
  const size_t key = strspn(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
  return text_starts_with(word, RECIPE_PREFIX) && key > 0 && rest[key] == '=';
}

/* `word` is zeroed and has room for the line. */
static const char *copy_word(const char *rest, WordStyle style, char *word) {
  char *end = word;
  while (rest && *rest) {
    const char *mark = after_blanks(rest);
    if (*mark == ',' && style < WORDS_COMMAND) {
      if (!comma_joins(word, after_blanks(mark + 1), style)) break;
      *end++ = ',';
      rest = after_blanks(mark + 1);
    } else if (is_blank(*rest) && (style != WORDS_TEXT || ends_line(mark))) {
      break;
    } else if (is_quote(*rest) && (end == word || (style == WORDS_COMMAND && end[-1] == '='))) {
      rest = copy_quoted(rest, &end);
    } else {
      *end++ = *rest++;
    }
  }
  return rest;
}

static bool may_be_one_number(const char *word, const char *rest, WordStyle style) {
  if (style != WORDS_INTEGERS && style != WORDS_NUMBERS) return false;
  if (*rest != ',' || !isdigit((unsigned char)rest[1]) || word[strspn(word, DIGITS)]) return false;
  const size_t digits = strspn(rest + 1, DIGITS);
  if (style == WORDS_NUMBERS) return rest[1 + digits] != '.';
  return digits == 3 && (strlen(word) == 1 || rest[1] == '0');
}

bool split_words(const char *line, WordStyle style, TextList *words, sheaf_error *error) {
  const char *separators = style < WORDS_COMMAND ? " \t," : BLANKS;
  const size_t size = strlen(line) + 1;
  char *word = must_allocate(size, 1);
  bool sound = true;
  while (sound && !ends_line(line += strspn(line, separators))) {
    line = copy_word(line, style, word);
    if (!line)
      sound = set_error(error, SHEAF_BAD_INPUT, "a quote is not closed");
    else if (may_be_one_number(word, line, style))
      sound = set_error(error, SHEAF_BAD_INPUT,
                        "'%s%.*s' may be one number or two: write a number as 0.1 or 1000, and put "
                        "a blank between two",
                        word, (int)strspn(line + 1, DIGITS) + 1, line);
    else
      text_list_add(words, word);
    memset(word, 0, strlen(word));
  }
  free(word);
  return sound;
}
