/* A plan's text as sections of keys with lists of words. */
#pragma once

#include "sweep/plan_keys.h"

enum { MAX_PLAN_BYTES = 1 << 20, MAX_SECTIONS = 10000, MAX_NAME_BYTES = 200 };

typedef struct Entry {
  Key key;
  int line;
  TextList words;
  int *word_lines;
} Entry;

typedef struct Section {
  char *name;
  int line;
  Entry *entries;
  size_t count;
} Section;

typedef struct PlanFile {
  const char *name; /* for messages */
  Section sweep, *groups;
  size_t group_count;
} PlanFile;

/* Start from {.name = ...}, and free it whatever the outcome. */
bool plan_file_parse(PlanFile *file, const char *text, size_t size, sheaf_error *error);
void plan_file_free(PlanFile *file);

/* NULL if the section lacks the key. */
Entry *section_entry(const Section *section, const char *key);

/* Puts "FILE:LINE: " before the message and returns false. */
bool plan_fault(const PlanFile *file, int line, sheaf_error *error);
