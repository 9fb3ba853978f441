/* Writes UTF-8 text so that it stays text. Except in CSV, control characters become spaces. */
#pragma once

#include <stdio.h>

void put_plain(FILE *stream, const char *text);
void put_markdown(FILE *stream, const char *text);
/* For HTML and XML, in content and in quoted attributes. */
void put_markup(FILE *stream, const char *text);
/* For pdflatex with no package. A letter that its fonts lack is spelt as U+XXXX. */
void put_latex(FILE *stream, const char *text);
/* One quoted field. What a spreadsheet would take for a formula gets an apostrophe before it. */
void put_csv(FILE *stream, const char *text);

/* A string expression, for a script whose variable `format` names the terminal.
 * Tic labels pass through printf. */
typedef enum GnuplotUse { GNUPLOT_TEXT, GNUPLOT_TIC } GnuplotUse;
void put_gnuplot(FILE *stream, const char *text, GnuplotUse use);

/* In code points. */
size_t text_width(const char *text);
/* The same with room for the letters that put_gnuplot spells out. */
size_t gnuplot_width(const char *text);
