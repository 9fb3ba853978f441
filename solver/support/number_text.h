/* Numbers from and to text, in any locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether all of [begin, end) is one number. */
bool parse_double(const char *begin, const char *end, double *value);

/* The shortest text that reads back as `value`, with a final NUL. Returns its length. */
size_t format_double(double value, char text[32]);

#ifdef __cplusplus
}
#endif
