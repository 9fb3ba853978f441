/* Makes the C allocation functions fail on demand. Link the library sheaf_allocation_faults, which
 * wraps the calls in the test and in Sheaf, but not those within shared libraries. */
#pragma once

#include <sheaf/sheaf.h>

/* Must free all that it allocates, and return the first failure that it meets. */
typedef sheaf_status (*Attempt)(void *user, sheaf_error *error);

/* Runs `attempt` with its first allocation failing, then its second, and so on until it needs no
 * more. Each run must report SHEAF_OUT_OF_MEMORY and leak nothing, and the last must succeed.
 * Returns the number of failures injected. */
long fail_each_allocation(Attempt attempt, void *user);

/* The largest single request since the last call. */
size_t largest_allocation(void);
