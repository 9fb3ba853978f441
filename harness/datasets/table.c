#include "datasets/table.h"

#include <stdio.h>
#include <string.h>

bool table_next_row(const char **line, TableRow *row) {
  const char *cell = strchr(*line, '\n');
  if (!cell || !*++cell) return false;
  *line = cell;
  for (int column = 0; column < TABLE_COLUMNS; column++) {
    const int length = (int)strcspn(cell, "\t\r\n");
    snprintf(row->cells[column], TABLE_CELL_SIZE, "%.*s", length == 1 && *cell == '-' ? 0 : length,
             cell);
    cell += length + (cell[length] == '\t');
  }
  return true;
}
