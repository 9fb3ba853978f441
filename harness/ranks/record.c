#include "ranks/record.h"

#include "common/text.h"
#include "ranks/job.h"

#include <stdio.h>

void print_ranks(const sheaf_solver *solver) {
  const sheaf_ranks_summary *ranks = solver ? sheaf_solver_ranks(solver) : NULL;
  if (!ranks) return;
  printf("\n%-20s%d over %s; %s all-reduces, %s in all\n", "Ranks", ranks->count,
         transport_name(ranks->transport), count_text((int64_t)ranks->sums).text,
         bytes_text((double)ranks->summed_bytes).text);
  for (int32_t rank = 0; rank < ranks->count; rank++) {
    const sheaf_share *share = &ranks->shares[rank];
    printf("  %-18d%s points, %s observations, %s", rank, count_text(share->point_count).text,
           count_text(share->observation_count).text, bytes_text((double)share->peak_bytes).text);
    if (share->device >= 0) printf(" on device %d", share->device);
    putchar('\n');
  }
}

static json_t *share_record(const sheaf_share *share) {
  return json_pack("{sI sI sI sI so}", "first_point", (json_int_t)share->first_point, "points",
                   (json_int_t)share->point_count, "observations",
                   (json_int_t)share->observation_count, "peak_bytes",
                   (json_int_t)share->peak_bytes, "device",
                   share->device < 0 ? json_null() : json_integer(share->device));
}

void add_ranks_record(json_t *log, const sheaf_solver *solver) {
  const sheaf_ranks_summary *ranks = solver ? sheaf_solver_ranks(solver) : NULL;
  if (!ranks) return;
  json_t *shares = json_array();
  for (int32_t rank = 0; rank < ranks->count; rank++)
    json_array_append_new(shares, share_record(&ranks->shares[rank]));
  json_object_set_new(log, "ranks",
                      json_pack("{si ss sI sI sI so}", "count", ranks->count, "transport",
                                transport_name(ranks->transport), "vector_bytes",
                                (json_int_t)ranks->vector_bytes, "sums", (json_int_t)ranks->sums,
                                "summed_bytes", (json_int_t)ranks->summed_bytes, "shares", shares));
}
