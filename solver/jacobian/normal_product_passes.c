#include "scene/point_block.h"
#include "scene/product_records.h"

#include "jacobian/normal_product.h"

/* Finds the points' part of J'J x. It leaves the negative of their part of x in their records,
 * since the pass by view subtracts. */
KERNEL(normal_point_pass, TEAMS) {
  const Linearization *at = &args->at;
  const NormalProduct *product = &args->product;
  const int64_t stride = args->layout.points;
  const Track track = track_of(args->layout.slice[index]);
  Reals record[POINT_RECORD];
  Reals *y = record + AT_POINT_STEP;
  Reals sum[3] = {splat(0), splat(0), splat(0)};
  gather((const Real *)at->points, POINT_RECORD, track.point, POINT_RECORD, record);
  UNROLLED (i, 3)
    y[i] = -narrow(load_at64(product->point_scale + i * stride, track.point) *
                   load_at64(product->point_x + i * stride, track.point));
  scatter_point_steps(at, &track, record);
  for (int64_t slot = track.first_slot; slot < track.end_slot; slot += LANES) {
    const Indices views = load_index(args->layout.slot_views + slot);
    Reals view[STEPPED_VIEW];
    Reals folded[3];
    Reals u[2];
    gather_view(at, view_in(views), view);
    fold_point_step(gather_folded_focal(at, view_in(views)), y, folded);
    const Projection seen = project_records(at, view, view_in(views), record, track.point,
                                            slot_weights(at, slot, views));
    apply_jacobians(&seen, view, view + AT_STEP, folded, u);
    add_to_point(&seen, view, u, sum);
  }
  sum_groups(sum, 3, track.log_lanes);
  UNROLLED (i, 3)
    store_at64(product->point_y + i * stride, track.point, track.leads,
               load_at64(product->point_scale + i * stride, track.point) * widen(sum[i]));
}
