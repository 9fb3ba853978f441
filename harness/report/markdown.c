#include "report/document.h"
#include "report/escape.h"

static void write_entry(FILE *stream, const Entry *entry) {
  fputs(entry->best ? " **" : " ", stream);
  put_markdown(stream, entry->text);
  fputs(entry->best ? "** " : " ", stream);
  if (entry->detail) {
    put_markdown(stream, entry->detail);
    fputc(' ', stream);
  }
  fputc('|', stream);
}

void write_markdown_table(FILE *stream, const Table *table) {
  for (size_t row = 0; row < table_rows(table); row++) {
    fputc('|', stream);
    for (size_t column = 0; column < table->column_count; column++)
      write_entry(stream, table_entry(table, row, column));
    if (row == 0) fputs("\n|", stream);
    for (size_t column = 0; row == 0 && column < table->column_count; column++)
      fputs(table->alignment[column] == 'r' ? "--:|" : "---|", stream);
    fputc('\n', stream);
  }
}

static void write_figure(FILE *stream, const Figure *figure) {
  fputs(figure->drawn && figure->featured ? "![" : "[", stream);
  put_markdown(stream, figure->caption);
  fprintf(stream, "](plots/%s.%s)\n", figure->name, figure->drawn ? "svg" : "gp");
}

static void write_block(FILE *stream, const Block *block) {
  static const char *const OPENINGS[BLOCK_UNFOLD] = {[BLOCK_TITLE] = "# ",
                                                     [BLOCK_HEADING] = "## ",
                                                     [BLOCK_SUBHEADING] = "### ",
                                                     [BLOCK_FOLD] = "#### "};
  if (block->kind == BLOCK_FIGURE) {
    write_figure(stream, block->figure);
    return;
  }
  if (OPENINGS[block->kind]) fputs(OPENINGS[block->kind], stream);
  if (block->kind == BLOCK_COMMAND) fputs("    ", stream);
  (block->kind == BLOCK_COMMAND ? put_plain : put_markdown)(stream, block->text);
  fputs(block->table ? "\n\n" : "\n", stream);
  if (block->table) write_markdown_table(stream, block->table);
}

void write_markdown(FILE *stream, const Document *document) {
  for (size_t i = 0; i < document->block_count; i++) {
    if (document->blocks[i].kind == BLOCK_UNFOLD) continue;
    if (i) fputc('\n', stream);
    write_block(stream, &document->blocks[i]);
  }
}
