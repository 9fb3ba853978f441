/* Bytes that grow. After an allocation fails, appending does nothing, so one check at the end is
 * enough. */
#pragma once

#include <sheaf/sheaf.h>

typedef struct Buffer {
  char *bytes;
  size_t size, capacity;
  size_t refused; /* the size of the allocation that failed, or 0 */
} Buffer;

void buffer_free(Buffer *buffer);
sheaf_status buffer_status(const Buffer *buffer, const char *purpose, sheaf_error *error);

/* Room for `count` more bytes at the end, not yet counted in `size`; NULL after a failure. */
char *buffer_room(Buffer *buffer, size_t count);

/* A buffer as a list of items of one type. */
#define ITEMS(buffer, Type) ((Type *)(void *)(buffer).bytes)
#define COUNT(buffer, Type) ((int64_t)((buffer).size / sizeof(Type)))
#define APPEND(buffer, item) put_bytes(&(buffer), &(item), sizeof(item))

void put_bytes(Buffer *buffer, const void *bytes, size_t count);
void put_text(Buffer *buffer, const char *text);

/* Numbers as text with every digit, each followed by `after`. */
void put_integer(Buffer *buffer, int64_t value, char after);
void put_number(Buffer *buffer, double value, char after);

/* Spaces between the numbers, and `after` behind the last. */
void put_numbers(Buffer *buffer, const double *values, int count, char after);
