/* Numbers from and to text, in any locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Read the number that starts at `begin` and return where it ends, or NULL if there is none. A
 * leading '+' is fine. A double that is too small is 0, and one that is too large is infinite. */
const char *scan_double(const char *begin, const char *end, double *value);
const char *scan_integer(const char *begin, const char *end, int64_t *value);

/* Whether all of [begin, end) is one number. */
bool parse_double(const char *begin, const char *end, double *value);

/* The shortest text that reads back as `value`, with a final NUL. Returns its length. */
size_t format_double(double value, char text[32]);
size_t format_integer(int64_t value, char text[32]);

#ifdef __cplusplus
}
#endif
