#include "report/chart.h"
#include "report/script.h"
#include "stats/estimates.h"

#include <math.h>

enum { FRAME_WIDTH = 520, ROW_HEIGHT = 22, KEY_SAMPLE = 80 };

static const double *row_values(const RowChart *chart, size_t row) {
  return chart->values + row * chart->column_count;
}

static void write_data(Output *output, const char *name, const RowChart *chart, bool with_mean) {
  FILE *stream = output_begin(output);
  fputs("# ", stream);
  put_plain(stream, chart->x_label);
  fputs("\n# Columns: row", stream);
  for (size_t column = 0; column < chart->column_count; column++) {
    fputs("; ", stream);
    put_plain(stream, chart->columns[column]);
  }
  fputs(with_mean ? "; geometric mean\n" : "\n", stream);
  for (size_t row = 0; row < chart->row_count; row++) {
    const double *values = row_values(chart, row);
    fputs("# ", stream);
    put_plain(stream, chart->rows[row]);
    fprintf(stream, "\n%zu", row);
    for (size_t column = 0; column < chart->column_count + with_mean; column++) {
      const double value = column < chart->column_count
                               ? values[column]
                               : geometric_mean(values, chart->column_count);
      if (isfinite(value))
        fprintf(stream, " %.6g", value);
      else
        fputs(" NaN", stream);
    }
    fputc('\n', stream);
  }
  output_end(output, "plots/%s.dat", name);
}

static FILE *begin_rows(Output *output, const char *name, const RowChart *chart, size_t key_rows) {
  Pool *pool = &output->pool;
  int left = 60, key = 130;
  for (size_t i = 0; i < chart->row_count; i++) left = label_room(pool, chart->rows[i], left);
  for (size_t i = 0; i < key_rows && i < chart->column_count; i++)
    key = label_room(pool, chart->columns[i], key);
  left += 24;
  const int height =
      (int)fmax((double)chart->row_count * ROW_HEIGHT, (double)(key_rows + 2) * (LINE_HEIGHT + 2));
  const Canvas canvas = {left + FRAME_WIDTH + KEY_SAMPLE + key,
                         TITLE_HEIGHT + height + AXIS_HEIGHT + 6};
  FILE *stream = output_begin(output);
  begin_script(stream, name, chart->title, canvas);
  set_frame(stream, canvas, left, TITLE_HEIGHT, FRAME_WIDTH, height);
  set_text(stream, "xlabel", chart->x_label);
  fprintf(stream, "set yrange [%zu-0.4:-0.6]\nset ytics (", chart->row_count);
  for (size_t row = 0; row < chart->row_count; row++) {
    fputs(row ? ", \\\n  " : "", stream);
    put_gnuplot(stream, fitted_label(pool, chart->rows[row]), GNUPLOT_TIC);
    fprintf(stream, " %zu", row);
  }
  fputs(")\n", stream);
  return stream;
}

static void end_rows(Output *output, const char *name) {
  fputc('\n', output->stream);
  end_script(output->stream);
  output_end(output, "plots/%s.gp", name);
}

void write_dot_chart(Output *output, const char *name, const RowChart *chart) {
  write_data(output, name, chart, true);
  const size_t columns = chart->column_count;
  const bool named = columns <= STYLE_COUNT;
  FILE *stream = begin_rows(output, name, chart, named ? columns : 1);
  Range range = EMPTY_RANGE;
  for (size_t i = 0; i < chart->row_count * columns; i++) widen(&range, chart->values[i]);
  range.low *= 0.9;
  range = set_log_axis(stream, 'x', range);
  fprintf(stream,
          "plot data using %zu:1:(%g):%zu:($1-0.36):($1+0.36) with boxxyerror \\\n"
          "    fillstyle solid noborder fillcolor rgb '#D3DBE2' title 'geometric mean'",
          columns + 2, range.low, columns + 2);
  if (!named)
    fprintf(stream,
            ", \\\n  for [i=2:%zu] data using i:1 with points linestyle 1 pointsize mark/3 \\\n"
            "    title (i == 2 ? 'one problem' : '')",
            columns + 1);
  for (size_t i = 0; named && i < columns; i++) {
    fprintf(stream, ", \\\n  data using %zu:1 with points linestyle %zu title ", i + 2, i + 1);
    put_gnuplot(stream, fitted_label(&output->pool, chart->columns[i]), GNUPLOT_TEXT);
  }
  end_rows(output, name);
}

void write_stacked_chart(Output *output, const char *name, const RowChart *chart) {
  /* Paul Tol's light colours, under black letters that name the parts. */
  static const char *const FILLS[MOST_PARTS] = {"#77AADD", "#EEDD88", "#EE8866",
                                                "#99DDFF", "#AAAA00", "#FFAABB",
                                                "#44BB99", "#BBCC33", "#DDDDDD"};
  write_data(output, name, chart, false);
  FILE *stream = begin_rows(output, name, chart, chart->column_count);
  fputs("set xrange [0:100]\nunset grid\n"
        "set style fill solid border linecolor rgb '#333333'\n"
        "before(part) = sum [i=2:part] column(i)\n"
        "share(part) = column(part + 1)\n"
        "plot NaN notitle",
        stream);
  for (size_t part = 1; part <= chart->column_count; part++) {
    const char letter = (char)('A' + part - 1);
    fprintf(
        stream,
        ", \\\n  data using (before(%zu)):1:(before(%zu)):(before(%zu)):($1-0.38):($1+0.38) \\\n"
        "    with boxxyerror linewidth 0.5 fillcolor rgb '%s' title '%c  '.",
        part, part, part + 1, FILLS[part - 1], letter);
    put_gnuplot(stream, fitted_label(&output->pool, chart->columns[part - 1]), GNUPLOT_TEXT);
    fprintf(stream,
            ", \\\n  data using (before(%zu) + share(%zu)/2):1:(share(%zu) > 2.5 ? '%c' : '') \\\n"
            "    with labels notitle",
            part, part, part, letter);
  }
  end_rows(output, name);
}
