/* Numbers from and to text in bulk, in any locale. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Read the number that starts at `begin` and return where it ends, or NULL if there is none. A
 * leading '+' is fine. A double that is too small is 0, and one that is too large is infinite. */
const char *scan_double(const char *begin, const char *end, double *value);
const char *scan_integer(const char *begin, const char *end, int64_t *value);

/* Write the shortest text that reads back the same, without a terminator, and return its length. */
size_t print_double(double value, char text[32]);
size_t print_integer(int64_t value, char text[32]);

#ifdef __cplusplus
}
#endif
