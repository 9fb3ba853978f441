#include "report/script.h"

#include <math.h>
#include <string.h>

enum { LONGEST_LABEL = 72 };

const Range EMPTY_RANGE = {INFINITY, 0};

/* Okabe and Ito's colours, which people with any colour vision tell apart. */
static const char *const STYLES[STYLE_COUNT] = {
    "'#0072B2' dashtype solid pointtype 7",  "'#D55E00' dashtype (8, 5) pointtype 4",
    "'#009E73' dashtype (3, 3) pointtype 9", "'#000000' dashtype (10, 4, 2, 4) pointtype 2",
    "'#CC79A7' dashtype solid pointtype 12", "'#E69F00' dashtype (14, 4) pointtype 11",
    "'#56B4E9' dashtype (5, 5) pointtype 6",
};

void begin_script(FILE *stream, const char *name, const char *title, Canvas canvas) {
  /* Compressing a PNG is the slowest part of a plot, so a tall one is not enlarged. */
  const double zoom = canvas.height > 800 ? 1 : 1.5;
  fprintf(
      stream,
      "# Run `gnuplot %s.gp` in this folder.\n"
      "if (!exists('formats')) { formats = 'svg pdf png' }\n"
      "set encoding utf8\n"
      "data = '%s.dat'\n"
      "do for [format in formats] {\n"
      "if (format eq 'svg') {\n"
      "  set terminal svg size %d,%d noenhanced font 'Helvetica,12' background 'white'\n"
      "  mark = 0.75\n"
      "}\n"
      "if (format eq 'pdf') {\n"
      "  set terminal pdfcairo size %.2fin,%.2fin noenhanced font 'Helvetica,12' linewidth 1.1\n"
      "  mark = 0.6\n"
      "}\n"
      "if (format eq 'png') {\n"
      "  set terminal pngcairo size %.0f,%.0f noenhanced font 'Helvetica,9' fontscale %g \\\n"
      "    linewidth %g\n"
      "  mark = %g\n"
      "}\n"
      "set output '%s.'.format\n",
      name, name, canvas.width, canvas.height, canvas.width / 108.0, canvas.height / 108.0,
      canvas.width * zoom, canvas.height * zoom, zoom, zoom, zoom, name);
  for (int i = 0; i < STYLE_COUNT; i++)
    fprintf(stream, "set style line %d linecolor rgb %s linewidth 1.6 pointsize mark\n", i + 1,
            STYLES[i]);
  fputs("set border 3 linecolor rgb '#555555'\n"
        "set tics out nomirror scale 0.5, 0 textcolor rgb 'black'\n"
        "set grid linetype 1 linecolor rgb '#E6E6E6' linewidth 0.6\n"
        "set multiplot\n"
        "set label 1 ",
        stream);
  put_gnuplot(stream, title, GNUPLOT_TEXT);
  fprintf(stream, " at screen 0.01, screen %.4f\n", 1 - 16.0 / canvas.height);
}

void end_script(FILE *stream) { fputs("unset multiplot\nunset output\n}\n", stream); }

void set_frame(FILE *stream, Canvas canvas, int left, int top, int width, int height) {
  const double right = (double)(left + width) / canvas.width,
               upper = 1 - (double)top / canvas.height;
  fprintf(stream,
          "set lmargin at screen %.4f\nset rmargin at screen %.4f\n"
          "set tmargin at screen %.4f\nset bmargin at screen %.4f\n"
          "set key at screen %.4f, screen %.4f left top Left reverse samplen 4 spacing 1.15\n",
          (double)left / canvas.width, right, upper, upper - (double)height / canvas.height,
          right + 10.0 / canvas.width, upper);
}

void set_text(FILE *stream, const char *setting, const char *text) {
  fprintf(stream, "set %s ", setting);
  put_gnuplot(stream, text, GNUPLOT_TEXT);
  fputc('\n', stream);
}

void widen(Range *range, double value) {
  if (!(value > 0 && isfinite(value))) return;
  range->low = fmin(range->low, fmax(value, 1e-100));
  range->high = fmax(range->high, fmin(value, 1e100));
}

/* The series 1, 2, 5, 10, 20, ..., with 1 at index 0. */
static double round_value(int index) {
  const int decade = (int)floor(index / 3.0);
  return (const double[]){1, 2, 5}[index - 3 * decade] * pow(10, decade);
}

static void put_tic(FILE *stream, double value) {
  const int decade = (int)floor(log10(value) + 1e-9);
  if (decade >= -3 && decade <= 4)
    fprintf(stream, "'%g' %g", value, value);
  else
    fprintf(stream, "'%ge%d' %g", value / pow(10, decade), decade, value);
}

Range set_log_axis(FILE *stream, char axis, Range range) {
  if (range.low > range.high) range = (Range){1, 10};
  int first = 3 * (int)ceil(log10(range.low)), last = 3 * (int)floor(log10(range.high));
  while (round_value(first) > range.low) first--;
  while (round_value(last) < range.high || last <= first) last++;
  const int stride = last - first <= 9 ? 1 : 3 * (1 + (last - first) / 33);
  range = (Range){round_value(first), round_value(last)};
  fprintf(stream, "set logscale %c\nset %crange [%g:%g]\nset %ctics (", axis, axis,
          range.low * 0.9999, range.high * 1.0001, axis);
  const char *separator = "";
  for (int i = first; i <= last; i++) {
    if (i % stride) continue;
    fputs(separator, stream);
    put_tic(stream, round_value(i));
    separator = ", ";
  }
  fputs(")\n", stream);
  return range;
}

static const char *skip_letters(const char *text, size_t count) {
  for (; count; count--) do
      text++;
    while ((*text & 0xC0) == 0x80);
  return text;
}

const char *fitted_label(Pool *pool, const char *label) {
  const size_t width = text_width(label), half = LONGEST_LABEL / 2 - 2;
  if (width <= LONGEST_LABEL) return label;
  return pool_text(pool, "%.*s...%s", (int)(skip_letters(label, half) - label), label,
                   skip_letters(label, width - half));
}

int label_room(Pool *pool, const char *label, int room_so_far) {
  const int room = LETTER_WIDTH * (int)gnuplot_width(fitted_label(pool, label));
  return room > room_so_far ? room : room_so_far;
}
