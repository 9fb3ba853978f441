/* The pass by point where the views' records miss the multiprocessor's cache. A lane that gathers
 * its own record then asks L2 for it packet by packet. Here neighbouring lanes ask for one record
 * together, a row ahead, and it reaches its lane through shared memory. */
#include "jacobian/products.h"

/* An odd number of packets keeps the lanes' reads in different banks. */
typedef Packet<Real> RowOfRecords[LANES][PRODUCT_PACKETS | 1];

DEVICE void request_packet(Packet<Real> *to, const Packet<Real> *from) {
#if __CUDA_ARCH__ >= 800
  /* Through the cache, which __pipeline_memcpy_async would pass by. */
  asm volatile(
      "cp.async.ca.shared.global [%0], [%1], 16;" ::"r"((unsigned)__cvta_generic_to_shared(to)),
      "l"(from)
      : "memory");
#else
  *to = *from;
#endif
}

DEVICE void request_records(RowOfRecords row, const Linearization *at, Indices views) {
  const unsigned lane = lane_numbers();
  const unsigned first = first_packet(view_in(views));
  UNROLLED (round, PRODUCT_PACKETS) {
    const unsigned packet = round * LANES + lane, owner = packet / PRODUCT_PACKETS;
    const unsigned place = packet % PRODUCT_PACKETS, base = __shfl_sync(ALL_LANES, first, owner);
    request_packet(&row[owner][place],
                   (const Packet<Real> *)product_records(at) + later_packet(base, place));
  }
}

DEVICE void receive_record(const RowOfRecords row, Reals view[STEPPED_VIEW]) {
  Reals record[PRODUCT_RECORD];
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncwarp();
  read_record(row[lane_numbers()]->values, PRODUCT_RECORD, record);
  __syncwarp();
  unfold_view(record, view);
}

DEVICE void walk_scattered_slice(const Layout *layout, const Linearization *at, Slice slice,
                                 RowOfRecords row) {
  Indices next = first_views(layout, slice);
  Indices after =
      slice.rows > 1 ? stream_index(layout->slot_views, (slice.first_row + 1) * LANES) : 0;
  request_records(row, at, next);
  SliceWalk walk = begin_slice(layout, at, slice);
  const uint32_t end_slot = (uint32_t)walk.track.end_slot;
  for (uint32_t slot = (uint32_t)walk.track.first_slot; slot < end_slot; slot += LANES) {
    const Indices views = next;
    Reals view[STEPPED_VIEW];
    receive_record(row, view);
    next = after;
    if (end_slot - slot > 2 * LANES) after = stream_index(layout->slot_views, slot + 2 * LANES);
    if (end_slot - slot > LANES) request_records(row, at, next);
    add_slots(at, &walk, slot, views, view);
  }
  end_slice(at, &walk);
}

KERNEL(scattered_point_pass, TEAMS, REAL_IS_DOUBLE || GENERAL_LENS ? 1 : 8) {
  __shared__ RowOfRecords rows[BLOCK_THREADS / LANES];
  const Slice slice = args->layout.slice[index];
  IN_OWN_CASE(args->at,
              walk_scattered_slice(&args->layout, &known, slice, rows[threadIdx.x / LANES]));
}
