#include "datasets/catalog.h"

#include "common/memory.h"
#include "common/suggestion.h"
#include "datasets/table.h"

#include <pthread.h>
#include <stdio.h>

extern const char CATALOG_TABLE[];

const char CATALOG_CREDIT[] =
    "The problems are from \"Bundle Adjustment in the Large\" by Sameer Agarwal, Noah Snavely,\n"
    "Steven M. Seitz and Richard Szeliski (ECCV 2010). Please cite it.";

static CatalogEntry *entries;
static size_t entry_count;

static void read_catalog(void) {
  enum { NAME, FAMILY, CAMERAS, POINTS, SHA256 };
  TableRow row;
  for (const char *line = CATALOG_TABLE; table_next_row(&line, &row);) {
    entries = must_reallocate(entries, entry_count + 1, sizeof *entries);
    CatalogEntry *entry = &entries[entry_count++];
    snprintf(entry->name, sizeof entry->name, "%.31s", row.cells[NAME]);
    snprintf(entry->family, sizeof entry->family, "%.15s", row.cells[FAMILY]);
    snprintf(entry->sha256.hex, sizeof entry->sha256.hex, "%.64s", row.cells[SHA256]);
    text_to_integer(row.cells[CAMERAS], &entry->cameras);
    text_to_integer(row.cells[POINTS], &entry->points);
  }
}

const CatalogEntry *catalog_at(size_t index) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_catalog);
  return index < entry_count ? &entries[index] : NULL;
}

const CatalogEntry *catalog_find(const char *name) {
  const CatalogEntry *entry;
  for (size_t i = 0; (entry = catalog_at(i)); i++)
    if (text_same_name(name, entry->name)) break;
  return entry;
}

bool catalog_expand(const char *word, TextList *names) {
  const size_t before = names->count;
  const CatalogEntry *entry;
  for (size_t i = 0; (entry = catalog_at(i)); i++)
    if (text_same_name(word, "all") || text_same_name(word, entry->family) ||
        text_same_name(word, entry->name))
      text_list_add(names, entry->name);
  return names->count > before;
}

const char *catalog_nearest(const char *word) {
  Suggestion suggestion = {.word = word};
  const CatalogEntry *entry;
  for (size_t i = 0; (entry = catalog_at(i)); i++) {
    if (text_same_name(word, entry->family)) return entry->name;
    suggestion_offer(&suggestion, entry->name);
    suggestion_offer(&suggestion, entry->family);
  }
  return suggestion.nearest;
}
