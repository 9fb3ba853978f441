#include "options/spelling.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 63 };

/* Not tolower, whose result depends on the locale. */
static int folded(char letter) {
  if (letter == '-') return '_';
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool same_word(const char *typed, size_t length, const char *word) {
  if (strlen(word) != length) return false;
  for (size_t i = 0; i < length; i++)
    if (folded(typed[i]) != word[i]) return false;
  return true;
}

size_t edit_distance(const char *typed, const char *word) {
  const size_t length = strnlen(word, LONGEST_WORD);
  size_t row[LONGEST_WORD + 1];
  for (size_t j = 0; j <= length; j++) row[j] = j;
  for (; *typed; typed++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      const size_t replaced = diagonal + (folded(*typed) != word[j - 1]);
      const size_t shifted = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
      diagonal = row[j];
      row[j] = replaced < shifted ? replaced : shifted;
    }
  }
  return row[length];
}

void list_append(char *list, size_t size, const char *separator, const char *word) {
  const size_t used = strlen(list);
  snprintf(list + used, size - used, "%s%s", used ? separator : "", word);
}
