/* The problems of "Bundle Adjustment in the Large", by name. */
#pragma once

#include "common/hash.h"
#include "common/text.h"

typedef struct CatalogEntry {
  char name[32], family[16];
  int64_t cameras, points;
  Sha256 sha256; /* of the download, where it is known */
} CatalogEntry;

extern const char CATALOG_CREDIT[];

/* The entries in turn; NULL past the last. */
const CatalogEntry *catalog_at(size_t index);
/* NULL for an unknown name. Letter case does not matter. */
const CatalogEntry *catalog_find(const char *name);
/* Adds the names that a problem's name, a family's or "all" stands for. False for any other word.
 */
bool catalog_expand(const char *word, TextList *names);
/* What a word that is no problem's name may have meant, or NULL. */
const char *catalog_nearest(const char *word);
