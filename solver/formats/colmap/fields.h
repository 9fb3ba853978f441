/* The fields of a COLMAP file, so that one description of each record serves text and binary. The
 * first failure sticks: later calls do nothing and return zeros. */
#pragma once

#include "formats/buffer.h"
#include "formats/window.h"

enum { MAX_NAME_BYTES = 4096 };

/* How a whole number is stored in binary. Values of I64 above 2^63 read as negative. */
typedef enum Width { U8, I32, U32, I64 } Width;

static inline size_t width_bytes(Width width) { return width == U8 ? 1 : width == I64 ? 8 : 4; }

typedef struct Fields {
  Window window;
  bool text;
  sheaf_status status;
} Fields;

/* Records a failure at the present place, unless there is one already. */
#define REFUSE(fields, ...)                                                                        \
  (void)((fields)->status != SHEAF_OK ||                                                           \
         ((fields)->status = window_fail(&(fields)->window, __VA_ARGS__)))

int64_t field_integer(Fields *fields, const char *what, Width width, int64_t least, int64_t most);
void field_numbers(Fields *fields, const char *what, double *values, int count);
/* Passes over a number that will not be used, and so need not be finite. */
void field_skip_number(Fields *fields, const char *what);

/* A word in text and a 32-bit code in binary; `spell` gives the word of each code below `codes`, or
 * NULL. Returns the code; for an unknown word -1, with the word in `word`. */
int64_t field_choice(Fields *fields, const char *what, const char *(*spell)(int64_t code),
                     int64_t codes, char word[32]);

/* Appends the string with its NUL. In text it is the rest of the line. */
void field_name(Fields *fields, Buffer *names);

/* A list has a count in binary; in text it runs to the end of its line or, for a file's records, to
 * the end of the file. Call fields_next_item or fields_next_record before each entry. */
int64_t fields_begin_list(Fields *fields, const char *what);
bool fields_next_item(Fields *fields, int64_t *left);
bool fields_next_record(Fields *fields, int64_t *left);

/* In text, nothing more may stand on the line. */
void fields_end_line(Fields *fields);
