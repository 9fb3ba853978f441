/* The tables that are built into the program: a line of headings, then tab-separated rows. */
#pragma once

#include <stdbool.h>

enum { TABLE_COLUMNS = 8, TABLE_CELL_SIZE = 192 };

typedef struct TableRow {
  char cells[TABLE_COLUMNS][TABLE_CELL_SIZE];
} TableRow;

/* Moves `*line`, which starts at the table's text, to the next row. A "-" reads as empty. */
bool table_next_row(const char **line, TableRow *row);
