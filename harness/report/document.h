/* A document as plain data, which Markdown, HTML and LaTeX each render. All its texts are plain. */
#pragma once

#include "report/pool.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct Entry {
  const char *text;
  const char *detail; /* set after it in smaller type, or NULL */
  bool best, trouble;
} Entry;

/* The first row is the heading, and the first column names the rows. */
typedef struct Table {
  const char *name, *caption;
  const char *alignment; /* 'l' or 'r' for each column */
  Entry *entries;
  size_t entry_count, column_count;
} Table;

typedef struct Figure {
  const char *name, *caption;
  bool featured; /* drawn in every format and shown on the page; else an SVG to follow a link to */
  char *svg;     /* NULL unless it is featured and was drawn */
  bool drawn;
} Figure;

typedef enum BlockKind {
  BLOCK_TITLE,
  BLOCK_HEADING,
  BLOCK_SUBHEADING,
  BLOCK_LEAD,
  BLOCK_PARAGRAPH,
  BLOCK_COMMAND,
  BLOCK_TABLE,
  BLOCK_FIGURE,
  BLOCK_FOLD, /* what follows, up to BLOCK_UNFOLD, is closed at first on a page */
  BLOCK_UNFOLD,
} BlockKind;

typedef struct Block {
  BlockKind kind;
  const char *text;
  Table *table;
  Figure *figure;
} Block;

/* Start from {0}, and free the pool. */
typedef struct Document {
  Pool pool;
  const char *prefix; /* of the names of tables and figures added from now on, or NULL */
  Block *blocks;
  size_t block_count;
} Document;

void document_add(Document *document, BlockKind kind, const char *text);
Table *document_add_table(Document *document, const char *name, const char *caption,
                          const char *alignment);
Figure *document_add_figure(Document *document, const char *name, const char *caption);

/* Entries are added row by row. */
void table_add(Document *document, Table *table, Entry entry);
/* Adds plain entries up to a NULL. */
__attribute__((sentinel)) void table_add_texts(Document *document, Table *table, ...);
size_t table_rows(const Table *table);
const Entry *table_entry(const Table *table, size_t row, size_t column);

/* Three significant digits and no exponent: 0.0123, 12.3, 1,234. A dash for NaN. */
const char *rounded_text(Pool *pool, double value);
const char *whole_text(Pool *pool, double value);
const char *ratio_text(Pool *pool, double ratio);
const char *cost_text(Pool *pool, double cost);
/* "1 problem", "2 problems". */
const char *counted_text(Pool *pool, size_t count, const char *noun);

void write_markdown(FILE *stream, const Document *document);
void write_markdown_table(FILE *stream, const Table *table);
void write_html(FILE *stream, const Document *document);
/* Tabulars for booktabs, cut into pieces that fit a page. */
void write_latex_table(FILE *stream, const Table *table);
/* A whole document that inputs the tables from tables/. */
void write_latex(FILE *stream, const Document *document);
