#include "datasets/best_costs.h"

#include "common/text.h"
#include "datasets/table.h"

#include <string.h>

extern const char BEST_COSTS_TABLE[];

/* The table's problems have BAL cameras, which have no principal point to hold or to free. */
static const char *held_groups(const char *constant) {
  const bool nothing = !constant || !strcmp(constant, "auto") || !strcmp(constant, "none") ||
                       !strcmp(constant, "principal_point");
  return nothing ? "" : constant;
}

bool best_known_cost(const CostKey *key, double *cost) {
  enum { NAME, CONTENT_SHA256, PREPARATION, LOSS, LOSS_SCALE, CONSTANT, COST };
  const char *loss = key->loss ? key->loss : "trivial";
  TableRow row;
  for (const char *line = BEST_COSTS_TABLE; key->content_sha256 && table_next_row(&line, &row);) {
    double scale = 0;
    if (!strcmp(row.cells[CONTENT_SHA256], key->content_sha256) &&
        !strcmp(row.cells[PREPARATION], key->preparation ? key->preparation : "") &&
        !strcmp(row.cells[CONSTANT], held_groups(key->constant)) &&
        !strcmp(row.cells[LOSS], loss) &&
        (!text_to_number(row.cells[LOSS_SCALE], &scale) || scale == key->loss_scale))
      return text_to_number(row.cells[COST], cost);
  }
  return false;
}
