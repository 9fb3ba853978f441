#include "common/suggestion.h"

#include "common/message.h"
#include "common/text.h"

#include <string.h>
#include <sys/param.h>

enum { LONGEST_NAME = 63 };

/* Levenshtein's, a row at a time. */
static size_t edits_between(const char *word, const char *name) {
  const size_t length = strnlen(name, LONGEST_NAME);
  size_t row[LONGEST_NAME + 1];
  for (size_t j = 0; j <= length; j++) row[j] = j;
  for (; *word; word++) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < length; j++) {
      const bool same = text_same_name((char[2]){*word}, (char[2]){name[j]});
      const size_t replaced = diagonal + !same;
      diagonal = row[j + 1];
      row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
    }
  }
  return row[length];
}

void suggestion_offer(Suggestion *suggestion, const char *name) {
  const size_t distance = edits_between(suggestion->word, name);
  const size_t limit =
      suggestion->nearest ? suggestion->distance : strlen(suggestion->word) / 4 + 2;
  if (distance >= limit) return;
  suggestion->nearest = name;
  suggestion->distance = distance;
}

bool refuse_flag(const char *name, const char *const *known, const char *command,
                 sheaf_error *error) {
  Suggestion suggestion = {.word = name};
  for (; *known; known++) suggestion_offer(&suggestion, *known);
  if (suggestion.nearest)
    return set_error(error, SHEAF_BAD_OPTION, "unknown option '--%s'; did you mean '--%s'?", name,
                     suggestion.nearest);
  return set_error(error, SHEAF_BAD_OPTION, "unknown option '--%s'; see 'sheaf %s --help'", name,
                   command);
}
