/* DIR/sweep.json: what a folder is to hold, and what its samples were taken with. */
#pragma once

#include <jansson.h>
#include <sheaf/sheaf.h>

/* Merges `wanted` into the folder's record, under a lock. Problems, configurations and repeats may
 * be added. Once the folder has samples, anything else that differs is refused; `retry` allows
 * another timeout. */
bool manifest_merge(const char *folder, json_t *wanted, bool retry, sheaf_error *error);

/* Waits for the lock of that name in a sweep's folder, and says so if `what` is not NULL. Returns
 * the descriptor to close, or -1. */
int folder_lock(const char *folder, const char *name, const char *what, sheaf_error *error);
void folder_unlock(int lock);
