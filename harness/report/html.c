#include "common/memory.h"
#include "report/document.h"
#include "report/escape.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

extern const char REPORT_STYLE[];

static void write_element(FILE *stream, const char *tag, const char *attributes, const char *text) {
  fprintf(stream, "<%s%s>", tag, attributes);
  put_markup(stream, text);
  fprintf(stream, "</%s>", tag);
}

static void write_entry(FILE *stream, const Table *table, size_t row, size_t column) {
  const Entry *entry = table_entry(table, row, column);
  const char *tag = row && column ? "td" : "th";
  fprintf(stream, "<%s class=\"%c%s%s\">", tag, table->alignment[column],
          entry->best ? " best" : "", entry->trouble ? " trouble" : "");
  put_markup(stream, entry->text);
  if (entry->detail) {
    fputc(' ', stream);
    write_element(stream, "small", "", entry->detail);
  }
  fprintf(stream, "</%s>", tag);
}

static void write_table(FILE *stream, const Table *table) {
  write_element(stream, "p", " class=\"caption\"", table->caption);
  fprintf(stream, "\n<div class=\"scroll\" tabindex=\"0\"><table id=\"%s\"><thead>", table->name);
  for (size_t row = 0; row < table_rows(table); row++) {
    fputs("<tr>", stream);
    for (size_t column = 0; column < table->column_count; column++)
      write_entry(stream, table, row, column);
    fputs(row ? "</tr>\n" : "</tr></thead><tbody>\n", stream);
  }
  fputs("</tbody></table></div>", stream);
}

/* As an image, a plot cannot run scripts, and its ids cannot clash with another's. */
static void write_figure(FILE *stream, const Figure *figure) {
  fputs("<figure>", stream);
  if (figure->svg) {
    const size_t size = strlen(figure->svg);
    unsigned char *encoded = must_allocate(size / 3 + 2, 4);
    EVP_EncodeBlock(encoded, (const unsigned char *)figure->svg, (int)size);
    fprintf(stream, "<img src=\"data:image/svg+xml;base64,%s\" alt=\"", (const char *)encoded);
    free(encoded);
    put_markup(stream, figure->caption);
    fputs("\">", stream);
  }
  fputs("<figcaption>", stream);
  put_markup(stream, figure->caption);
  fprintf(stream, " <code>plots/%s.%s</code></figcaption></figure>", figure->name,
          figure->drawn ? "svg" : "gp");
}

static void write_block(FILE *stream, const Block *block) {
  switch (block->kind) {
  case BLOCK_TITLE: write_element(stream, "h1", "", block->text); break;
  case BLOCK_HEADING: write_element(stream, "h2", "", block->text); break;
  case BLOCK_SUBHEADING: write_element(stream, "h3", "", block->text); break;
  case BLOCK_LEAD: write_element(stream, "p", " class=\"lead\"", block->text); break;
  case BLOCK_PARAGRAPH: write_element(stream, "p", "", block->text); break;
  case BLOCK_COMMAND: write_element(stream, "pre", "", block->text); break;
  case BLOCK_TABLE: write_table(stream, block->table); break;
  case BLOCK_FIGURE: write_figure(stream, block->figure); break;
  case BLOCK_FOLD:
    fputs("<details>", stream);
    write_element(stream, "summary", "", block->text);
    break;
  case BLOCK_UNFOLD: fputs("</details>", stream); break;
  }
  fputc('\n', stream);
}

void write_html(FILE *stream, const Document *document) {
  fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
        stream);
  write_element(stream, "title", "", document->blocks[0].text);
  fprintf(stream, "\n<style>\n%s</style>\n</head>\n<body>\n<main>\n", REPORT_STYLE);
  for (size_t i = 0; i < document->block_count; i++) write_block(stream, &document->blocks[i]);
  fputs("</main>\n</body>\n</html>\n", stream);
}
