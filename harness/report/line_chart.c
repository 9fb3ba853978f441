#include "report/chart.h"
#include "report/script.h"

#include <math.h>
#include <string.h>

enum { PANEL_SERIES = 6, FRAME_LEFT = 78, FRAME_WIDTH = 580, KEY_SAMPLE = 80 };

static size_t group_size(const LineChart *chart, size_t first) {
  size_t end = first;
  while (end < chart->series_count && !strcmp(chart->series[end].group, chart->series[first].group))
    end++;
  return end - first;
}

/* Small groups share a panel, and a large one is cut into equal parts. */
static size_t panel_end(const LineChart *chart, size_t first) {
  const size_t size = group_size(chart, first);
  if (size > PANEL_SERIES) {
    const size_t panels = (size + PANEL_SERIES - 1) / PANEL_SERIES;
    return first + (size + panels - 1) / panels;
  }
  size_t end = first + size;
  while (end < chart->series_count && end + group_size(chart, end) <= first + PANEL_SERIES)
    end += group_size(chart, end);
  return end;
}

static bool can_draw(const LineChart *chart, Point point) {
  return isfinite(point.x) && isfinite(point.y) && (chart->linear_x || point.x > 0) &&
         (chart->share_y || point.y > 0);
}

/* gnuplot skips an empty block, so the series that have points are numbered anew. */
static void write_data(FILE *stream, const LineChart *chart, int *blocks, Range *x, Range *y) {
  fputs("# Columns: ", stream);
  put_plain(stream, chart->x_label);
  fputs("; ", stream);
  put_plain(stream, chart->y_label);
  fputc('\n', stream);
  for (int i = 0, block_count = 0; i < (int)chart->series_count; i++) {
    const Series *series = &chart->series[i];
    blocks[i] = -1;
    for (const Point *point = series->points; point && point < series->points + series->count;
         point++) {
      if (!can_draw(chart, *point)) continue;
      if (blocks[i] < 0) {
        fputs(block_count ? "\n\n# " : "# ", stream);
        put_plain(stream, series->label);
        fputc('\n', stream);
        blocks[i] = block_count++;
      }
      fprintf(stream, "%.6g %.9g\n", point->x, point->y);
      widen(x, point->x);
      widen(y, point->y);
    }
  }
}

static void set_axes(FILE *stream, const LineChart *chart, Range x, Range y) {
  set_text(stream, "xlabel", chart->x_label);
  set_text(stream, "ylabel", chart->y_label);
  if (chart->linear_x)
    fprintf(stream, "set xrange [0:%g]\nset xtics %s\n", fmax(x.high, 1),
            x.high < 8 ? "1" : "autofreq");
  else
    set_log_axis(stream, 'x', x);
  if (chart->share_y)
    fputs("set yrange [-3:103]\nset ytics 0, 25, 100\n", stream);
  else
    set_log_axis(stream, 'y', y);
  if (chart->rule > y.low && chart->rule < y.high)
    fprintf(stream,
            "set arrow 1 from graph 0, first %.9g to graph 1, first %.9g nohead "
            "linecolor rgb '#555555' dashtype (2, 3)\n",
            chart->rule, chart->rule);
}

static void write_panel(FILE *stream, Pool *pool, const LineChart *chart, const int *blocks,
                        size_t first, size_t end) {
  fputs("plot NaN notitle", stream);
  const size_t reference = chart->reference;
  if ((reference < first || reference >= end) && blocks[reference] >= 0) {
    fprintf(stream, ", \\\n  data index %d with lines linecolor rgb '#C4C4C4' linewidth 4 title ",
            blocks[reference]);
    put_gnuplot(stream, fitted_label(pool, chart->series[reference].label), GNUPLOT_TEXT);
  }
  for (size_t i = first; i < end; i++) {
    if (blocks[i] < 0)
      fputs(", \\\n  NaN with dots linecolor rgb 'white' title ", stream);
    else
      fprintf(stream,
              ", \\\n  data index %d with linespoints linestyle %zu pointinterval %zu title ",
              blocks[i], i - first + 1, 1 + chart->series[i].count / 14);
    put_gnuplot(stream, fitted_label(pool, chart->series[i].label), GNUPLOT_TEXT);
  }
  fputs("\nunset label 1\n", stream);
}

void write_line_chart(Output *output, const char *name, const LineChart *chart) {
  Pool pool = {0};
  int *blocks = pool_allocate(&pool, chart->series_count, sizeof *blocks);
  Range x = EMPTY_RANGE, y = EMPTY_RANGE;
  write_data(output_begin(output), chart, blocks, &x, &y);
  output_end(output, "plots/%s.dat", name);

  int panels = 0, room = 100;
  for (size_t i = 0; i < chart->series_count; i = panel_end(chart, i)) panels++;
  for (size_t i = 0; i < chart->series_count; i++)
    room = label_room(&pool, chart->series[i].label, room);
  const int height = panels == 1 ? 340 : 220, pitch = height + AXIS_HEIGHT + 8;
  const Canvas canvas = {FRAME_LEFT + FRAME_WIDTH + KEY_SAMPLE + room,
                         TITLE_HEIGHT + panels * pitch};
  FILE *stream = output_begin(output);
  begin_script(stream, name, chart->title, canvas);
  set_axes(stream, chart, x, y);
  int top = TITLE_HEIGHT;
  for (size_t i = 0; i < chart->series_count; i = panel_end(chart, i), top += pitch) {
    set_frame(stream, canvas, FRAME_LEFT, top, FRAME_WIDTH, height);
    write_panel(stream, &pool, chart, blocks, i, panel_end(chart, i));
  }
  end_script(stream);
  output_end(output, "plots/%s.gp", name);
  pool_free(&pool);
}
