/* Downloads of catalogue problems into the cache, from $SHEAF_MIRROR or the dataset's home. */
#pragma once

#include "datasets/catalog.h"

/* Where the download lies once it is fetched. The caller frees it. */
char *download_path(const CatalogEntry *entry);

/* Downloads nothing if the problem is there already and passes its check. Progress goes to standard
 * error. */
bool fetch_problem(const CatalogEntry *entry, sheaf_error *error);
