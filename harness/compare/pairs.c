#include "compare/pairs.h"

#include "common/message.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

Pair *pair_folders(Pool *pool, const Folder *base, const Folder *new, size_t *count) {
  const Folder *const folders[SIDE_COUNT] = {base, new};
  json_t *indices = json_object();
  Pair *pairs = pool_allocate(pool, base->run_count + new->run_count, sizeof *pairs);
  *count = 0;
  for (int s = 0; s < SIDE_COUNT; s++)
    for (const Run *run = folders[s]->runs; run < folders[s]->runs + folders[s]->run_count; run++) {
      char *key =
          text_format("%zu:%s%s", strlen(run->planned_problem), run->planned_problem, run->label);
      if (!json_object_get(indices, key)) {
        json_object_set_new(indices, key, json_integer((json_int_t)*count));
        pairs[(*count)++] = (Pair){run->planned_problem, .label = run->label};
      }
      Side *side = &pairs[json_integer_value(json_object_get(indices, key))].sides[s];
      free(key);
      side->planned_count = folders[s]->repeats;
      if (!run_is_missing(run)) *POOL_APPEND(pool, side->runs, side->count) = run;
    }
  json_decref(indices);
  return pairs;
}

bool check_hardware(const Pair *pairs, size_t count, sheaf_error *error) {
  for (const Pair *pair = pairs; pair < pairs + count; pair++) {
    const Run *first = NULL;
    for (const Side *side = pair->sides; side < pair->sides + SIDE_COUNT; side++)
      for (size_t i = 0; i < side->count; i++) {
        const Run *run = side->runs[i];
        if (!run->usable) continue;
        if (!first) first = run;
        if (same_hardware(&first->hardware, &run->hardware)) continue;
        Pool pool = {0};
        set_error(error, SHEAF_BAD_INPUT,
                  "timings from different hardware cannot be compared: %s ran on %s, and %s on %s",
                  first->path, hardware_text(&pool, &first->hardware), run->path,
                  hardware_text(&pool, &run->hardware));
        pool_free(&pool);
        return false;
      }
  }
  return true;
}
