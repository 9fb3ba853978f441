#include "report/document.h"
#include "report/escape.h"

/* What fits a page, in lines and in letters. */
enum { PAGE_LINES = 48, PAGE_WIDTH = 122, WIDEST_COLUMN = 42 };

static size_t natural_width(const Table *table, size_t column) {
  size_t widest = 0;
  for (size_t row = 0; row < table_rows(table); row++) {
    const Entry *entry = table_entry(table, row, column);
    const size_t width =
        text_width(entry->text) + (entry->detail ? 1 + text_width(entry->detail) * 3 / 4 : 0);
    if (width > widest) widest = width;
  }
  return widest;
}

static bool wraps(const Table *table, size_t column) {
  return natural_width(table, column) > WIDEST_COLUMN;
}

static size_t column_width(const Table *table, size_t column) {
  return 3 + (wraps(table, column) ? WIDEST_COLUMN : natural_width(table, column));
}

/* A piece holds the first column and those from `first` up to `end`. */
typedef struct Piece {
  size_t first, end;
} Piece;

static size_t next_column(Piece piece, size_t column) { return column ? column + 1 : piece.first; }

static void write_row(FILE *stream, const Table *table, size_t row, Piece piece) {
  for (size_t column = 0; column < piece.end; column = next_column(piece, column)) {
    const Entry *entry = table_entry(table, row, column);
    fprintf(stream, "%s%s", column ? " & " : "", entry->best ? "\\textbf{" : "");
    put_latex(stream, entry->text);
    if (entry->best) fputc('}', stream);
    if (!entry->detail) continue;
    fputs(" {\\scriptsize ", stream);
    put_latex(stream, entry->detail);
    fputc('}', stream);
  }
  fputs(" \\\\\n", stream);
}

static size_t row_lines(const Table *table, size_t row, Piece piece) {
  size_t most = 0;
  for (size_t column = 0; column < piece.end; column = next_column(piece, column)) {
    const size_t width = text_width(table_entry(table, row, column)->text);
    if (width > most) most = width;
  }
  return 1 + most / (WIDEST_COLUMN - 4);
}

/* Returns the first row that did not fit. */
static size_t write_piece(FILE *stream, const Table *table, size_t row, Piece piece) {
  fputs("\\begin{tabular}{", stream);
  for (size_t column = 0; column < piece.end; column = next_column(piece, column))
    if (wraps(table, column))
      fputs("p{19em}", stream);
    else
      fputc(table->alignment[column], stream);
  fputs("}\n\\toprule\n", stream);
  write_row(stream, table, 0, piece);
  fputs("\\midrule\n", stream);
  for (size_t lines = 0; row < table_rows(table) && lines < PAGE_LINES; row++) {
    write_row(stream, table, row, piece);
    lines += row_lines(table, row, piece);
  }
  fputs("\\bottomrule\n\\end{tabular}\n", stream);
  return row;
}

void write_latex_table(FILE *stream, const Table *table) {
  fputs("% ", stream);
  put_latex(stream, table->caption);
  fputs("\n% Needs \\usepackage{booktabs}.\n", stream);
  for (Piece piece = {1, 1}; piece.first < table->column_count; piece.first = piece.end) {
    size_t width = column_width(table, 0) + column_width(table, piece.end++);
    while (piece.end < table->column_count &&
           (width += column_width(table, piece.end)) <= PAGE_WIDTH)
      piece.end++;
    for (size_t row = 1; row < table_rows(table);) {
      if (piece.first > 1 || row > 1) fputs("\\par\\medskip\n", stream);
      row = write_piece(stream, table, row, piece);
    }
  }
}

void write_latex(FILE *stream, const Document *document) {
  static const char *const OPENINGS[BLOCK_UNFOLD + 1] = {[BLOCK_TITLE] = "\\section*{",
                                                         [BLOCK_HEADING] = "\\subsection*{",
                                                         [BLOCK_SUBHEADING] = "\\subsubsection*{",
                                                         [BLOCK_LEAD] = "\\textbf{",
                                                         [BLOCK_PARAGRAPH] = "{",
                                                         [BLOCK_TABLE] = "\\medskip{"};
  fputs("\\documentclass{article}\n\\usepackage{booktabs}\n\\usepackage[margin=15mm]{geometry}\n"
        "\\setlength{\\parindent}{0pt}\n\\setlength{\\parskip}{1ex}\n\\begin{document}\n\\small\n",
        stream);
  for (const Block *block = document->blocks; block < document->blocks + document->block_count;
       block++) {
    if (!OPENINGS[block->kind]) continue;
    fputs(OPENINGS[block->kind], stream);
    put_latex(stream, block->text);
    fputs("}\\par\n", stream);
    if (block->table)
      fprintf(stream, "\\nopagebreak\\input{tables/%s.tex}\\par\n", block->table->name);
  }
  fputs("\\end{document}\n", stream);
}
