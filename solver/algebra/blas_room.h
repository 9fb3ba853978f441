/* OpenBLAS maps a buffer for each thread, and tries for ever if a limit on address space refuses.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Ask before loading it. If there is no room, `why_not` says how much is needed. */
bool blas_has_room(char *why_not, size_t size);
