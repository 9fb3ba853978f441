/* Names as people type them: any letter case, and '-' for '_'. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool same_word(const char *typed, size_t length, const char *word);

/* The fewest insertions, deletions and replacements that turn one into the other. */
size_t edit_distance(const char *typed, const char *word);

/* Appends `word` to a list in a buffer of `size` bytes. */
void list_append(char *list, size_t size, const char *separator, const char *word);
