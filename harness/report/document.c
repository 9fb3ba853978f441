#include "report/document.h"

#include "common/text.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

static void add_block(Document *document, Block block) {
  *POOL_APPEND(&document->pool, document->blocks, document->block_count) = block;
}

static const char *prefixed(Document *document, const char *name) {
  return pool_text(&document->pool, "%s%s", document->prefix ? document->prefix : "", name);
}

void document_add(Document *document, BlockKind kind, const char *text) {
  add_block(document, (Block){.kind = kind, .text = text});
}

Table *document_add_table(Document *document, const char *name, const char *caption,
                          const char *alignment) {
  Table *table = pool_allocate(&document->pool, 1, sizeof *table);
  *table = (Table){.name = prefixed(document, name),
                   .caption = caption,
                   .alignment = alignment,
                   .column_count = strlen(alignment)};
  add_block(document, (Block){.kind = BLOCK_TABLE, .text = caption, .table = table});
  return table;
}

Figure *document_add_figure(Document *document, const char *name, const char *caption) {
  Figure *figure = pool_allocate(&document->pool, 1, sizeof *figure);
  *figure = (Figure){.name = prefixed(document, name), .caption = caption, .featured = true};
  add_block(document, (Block){.kind = BLOCK_FIGURE, .text = caption, .figure = figure});
  return figure;
}

void table_add(Document *document, Table *table, Entry entry) {
  *POOL_APPEND(&document->pool, table->entries, table->entry_count) = entry;
}

void table_add_texts(Document *document, Table *table, ...) {
  va_list texts;
  va_start(texts, table);
  for (const char *text; (text = va_arg(texts, const char *));)
    table_add(document, table, (Entry){.text = text});
  va_end(texts);
}

size_t table_rows(const Table *table) { return table->entry_count / table->column_count; }

const Entry *table_entry(const Table *table, size_t row, size_t column) {
  return &table->entries[row * table->column_count + column];
}

const char *whole_text(Pool *pool, double value) {
  if (isnan(value)) return "–";
  if (isinf(value)) return "∞";
  if (fabs(value) > 1e15) return pool_text(pool, "%.3g", value);
  return pool_text(pool, "%s", count_text(llround(value)).text);
}

const char *rounded_text(Pool *pool, double value) {
  if (!(fabs(value) < 99.95) || value == 0) return whole_text(pool, value);
  const int decimals = 2 - (int)floor(log10(fabs(value) / 0.9995));
  return decimals > 8 ? pool_text(pool, "%.2e", value) : pool_text(pool, "%.*f", decimals, value);
}

const char *ratio_text(Pool *pool, double ratio) {
  return isnan(ratio) ? "–" : pool_text(pool, "%s×", rounded_text(pool, ratio));
}

const char *cost_text(Pool *pool, double cost) {
  return isfinite(cost) ? pool_text(pool, "%.8g", cost) : whole_text(pool, cost);
}

const char *counted_text(Pool *pool, size_t count, const char *noun) {
  return pool_text(pool, "%s %s%s", count_text((int64_t)count).text, noun, count == 1 ? "" : "s");
}
