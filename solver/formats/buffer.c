#include "formats/buffer.h"

#include "support/error.h"
#include "support/number_text.h"

#include <stdlib.h>
#include <string.h>

enum { NUMBER_BYTES = 32 };

void buffer_free(Buffer *buffer) {
  free(buffer->bytes);
  *buffer = (Buffer){0};
}

sheaf_status buffer_status(const Buffer *buffer, const char *purpose, sheaf_error *error) {
  return buffer->refused ? fail_host_memory(error, buffer->refused, purpose) : SHEAF_OK;
}

char *buffer_room(Buffer *buffer, size_t count) {
  if (buffer->refused) return NULL;
  if (!buffer->bytes || count > buffer->capacity - buffer->size) {
    const size_t capacity = buffer->size + count + buffer->capacity / 2 + 1024;
    char *grown = realloc(buffer->bytes, capacity);
    if (!grown) {
      buffer->refused = capacity;
      return NULL;
    }
    buffer->bytes = grown;
    buffer->capacity = capacity;
  }
  return buffer->bytes + buffer->size;
}

void put_bytes(Buffer *buffer, const void *bytes, size_t count) {
  char *room = count ? buffer_room(buffer, count) : NULL;
  if (!room) return;
  memcpy(room, bytes, count);
  buffer->size += count;
}

void put_text(Buffer *buffer, const char *text) { put_bytes(buffer, text, strlen(text)); }

void put_integer(Buffer *buffer, int64_t value, char after) {
  char *room = buffer_room(buffer, NUMBER_BYTES);
  if (!room) return;
  buffer->size += format_integer(value, room);
  buffer->bytes[buffer->size++] = after;
}

void put_number(Buffer *buffer, double value, char after) {
  char *room = buffer_room(buffer, NUMBER_BYTES);
  if (!room) return;
  buffer->size += format_double(value, room);
  buffer->bytes[buffer->size++] = after;
}

void put_numbers(Buffer *buffer, const double *values, int count, char after) {
  for (int i = 0; i + 1 < count; i++) put_number(buffer, values[i], ' ');
  if (count > 0) put_number(buffer, values[count - 1], after);
}
