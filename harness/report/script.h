/* The parts that all gnuplot scripts share. Lengths are pixels of the SVG. */
#pragma once

#include "report/escape.h"
#include "report/pool.h"

#include <stdbool.h>

enum { LETTER_WIDTH = 7, LINE_HEIGHT = 19, TITLE_HEIGHT = 38, AXIS_HEIGHT = 52, STYLE_COUNT = 7 };

typedef struct Canvas {
  int width, height;
} Canvas;

/* The commands between these two are run once for each format. Line styles 1 to STYLE_COUNT
 * differ in colour, dashes and marks. */
void begin_script(FILE *stream, const char *name, const char *title, Canvas canvas);
void end_script(FILE *stream);

/* The frame of the next plot, from the canvas's top left corner, with the key to its right. */
void set_frame(FILE *stream, Canvas canvas, int left, int top, int width, int height);
void set_text(FILE *stream, const char *setting, const char *text);

/* Start from EMPTY_RANGE. Only finite, positive values widen a range. */
typedef struct Range {
  double low, high;
} Range;
extern const Range EMPTY_RANGE;
void widen(Range *range, double value);
/* Sets the range, rounded outwards, and its tics. Returns the range as set. */
Range set_log_axis(FILE *stream, char axis, Range range);

/* A label that a plot has room for: a very long one loses its middle. */
const char *fitted_label(Pool *pool, const char *label);
int label_room(Pool *pool, const char *label, int room_so_far);
