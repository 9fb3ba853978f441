/* Strings. Whatever is returned as `char *` belongs to the caller and is never NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

char *text_copy(const char *text);
__attribute__((format(printf, 1, 2))) char *text_format(const char *format, ...);
/* Adds to `*text`, which may be NULL. For long texts use open_memstream. */
__attribute__((format(printf, 2, 3))) void text_append(char **text, const char *format, ...);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Equality of option names: '-' equals '_', and letter case does not matter. */
bool text_same_name(const char *a, const char *b);

/* The whole text must be the number, and a number must be finite. */
bool text_to_integer(const char *text, int64_t *value);
bool text_to_number(const char *text, double *value);

/* A short text by value: printf("%s", bytes_text(n).text). */
typedef struct ShortText {
  char text[40];
} ShortText;

ShortText number_text(double value);    /* few digits, which read back as the same double */
ShortText count_text(int64_t count);    /* 28,987,664 */
ShortText bytes_text(double bytes);     /* 1.25 GB */
ShortText seconds_text(double seconds); /* 12.5 ms */

/* A list that owns its strings. Start from {0}. Once it has an item, `items` ends with NULL and can
 * serve as an argv. */
typedef struct TextList {
  char **items;
  size_t count;
} TextList;

void text_list_add(TextList *list, const char *text);
__attribute__((format(printf, 2, 3))) void text_list_format(TextList *list, const char *format,
                                                            ...);
void text_list_free(TextList *list);

/* A word, or an argv that ends with NULL, as a POSIX shell must be given it. */
char *shell_quote(const char *word);
char *shell_command(char *const *argv);
