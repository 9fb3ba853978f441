#include "scene/point_block.h"

#include "jacobian/stored.h"

DEFINE_FACTOR_PRODUCTS(apply_stored_factor, solve_stored_point, Real)

/* Also copies the residuals into the rows' order, and their weights into the entries'. */
KERNEL(fill_stored_rows, TEAMS) {
  const Linearization *at = &args->at;
  const Layout *layout = &args->layout;
  const StoredRows *rows = &args->rows;
  const int64_t first = index * LANES;
  const int32_t left = (int32_t)(rows->count - first);
  const Mask is_real = lane_numbers() < left;
  const Indices own = choose_index(is_real, lane_numbers(), splat_index(0));
  const Indices point = load_at_index((const int32_t *)rows->points + first, own);
  const Indices entry = load_at_index((const int32_t *)rows->entries + first, own);
  const Indices slot = load_at_index((const int32_t *)layout->entry_slots, entry);
  const Indices view_index = load_at_index(layout->slot_views, slot);
  Reals weight = splat(1);
  if (at->weights) {
    weight = load_at((const Real *)at->weights, slot);
    store_at((Real *)at->entry_weights, entry, is_real, weight);
  }
  Reals view[RECORD_SIZE];
  Reals position[4];
  Reals residual[2];
  Reals E[2][3];
  Reals F[2][WIDTH];
  gather((const Real *)at->views, RECORD_SIZE, view_index, RECORD_SIZE, view);
  gather((const Real *)at->points, POINT_RECORD, point, 4, position);
  load_pairs_at((const Real *)at->residuals, slot, residual);
  const Projection seen = project_records(at, view, view_index, position, point, weight);
  point_jacobian(&seen, view, E);
  view_jacobian(&seen, view, F);
  EACH_LANE (lane) {
    if (!LANE(is_real, lane)) continue;
    const int64_t row = first + LANE(own, lane);
    UNROLLED (i, 2) {
      ((Real *)rows->residuals)[2 * row + i] = LANE(residual[i], lane);
      UNROLLED (j, 3)
        store_sparse_value(rows->values, stored_e_at(row) + 3L * i + j, LANE(E[i][j], lane));
      UNROLLED (j, WIDTH)
        store_sparse_value(rows->values, stored_f_at(rows, row, WIDTH) + (int64_t)WIDTH * i + j,
                           LANE(F[i][j], lane));
    }
  }
}

KERNEL(sum_stored_normals, ITEMS) {
  const int64_t stride = args->layout.all_points;
  double *normal = args->at.normals + index;
  const bool is_held = normal[0] + normal[2 * stride] + normal[5 * stride] == 0;
  if (is_held) return;
  double sums[NORMAL_SIZE] = {0};
  const int64_t end = 2 * (int64_t)args->point_rows[index + 1];
  for (int64_t row = 2 * (int64_t)args->point_rows[index]; row < end; row++) {
    Real E[3];
    load_sparse_values(args->rows.values, 3 * row, 3, E);
    UNROLLED (i, 3) {
      UNROLLED (j, i + 1) sums[lower_at(i, j)] += (double)E[i] * E[j];
      sums[6 + i] += (double)E[i] * ((const Real *)args->rows.residuals)[row];
    }
  }
  UNROLLED (i, NORMAL_SIZE) normal[i * stride] = sums[i];
}

/* The row vector becomes r - E C^-1 g, and the weights I - E C^-1 E'. */
KERNEL(reduce_stored_rows, ITEMS) {
  const StoredRows *rows = &args->rows;
  const int64_t point = rows->points[index];
  const Real *z = (const Real *)args->damped.points + point * POINT_RECORD + AT_POINT_STEP;
  Real factor[FACTOR_SIZE];
  Real Q[2][3];
  UNROLLED (i, FACTOR_SIZE) factor[i] = point_factor_entry(&args->damped, point, i);
  UNROLLED (i, 2) {
    Real E[3];
    load_sparse_values(rows->values, stored_e_at(index) + 3L * i, 3, E);
    apply_stored_factor(factor, E, Q[i]);
    ((Real *)rows->row_vector)[2 * index + i] =
        ((const Real *)rows->residuals)[2 * index + i] - DOT3(E, z);
  }
  Real *weights = (Real *)rows->row_weights + 4 * index;
  weights[0] = 1 - DOT3(Q[0], Q[0]);
  weights[1] = weights[2] = -DOT3(Q[0], Q[1]);
  weights[3] = 1 - DOT3(Q[1], Q[1]);
}

/* Puts the vectors of BlockSums behind each view's triangle. */
KERNEL(pack_stored_sums, ITEMS) {
  const int entry = (int)(index % WIDTH);
  Real *triangle = (Real *)args->view_sums + index / WIDTH * block_sum_size(WIDTH);
  Real *vectors = triangle + TRIANGLE + entry;
  const Real gradient = ((const Real *)args->rows.view_gradient)[index];
  vectors[0] = args->eliminated ? -((const Real *)args->rows.view_vector)[index] : -gradient;
  vectors[WIDTH] = triangle[lower_at(entry, entry)];
  vectors[2L * WIDTH] = gradient;
}

KERNEL(read_stored_views, ITEMS) {
  ((Real *)args->rows.view_vector)[index] =
      (Real)view_step(&args->blocks, args->product.x, index / WIDTH, (int)(index % WIDTH));
}

KERNEL(solve_stored_points, ITEMS) {
  Real *vector = (Real *)args->rows.point_vector + 3 * index;
  Real factor[FACTOR_SIZE];
  Real y[3];
  UNROLLED (i, FACTOR_SIZE) factor[i] = point_factor_entry(&args->damped, index, i);
  solve_stored_point(factor, vector, y);
  UNROLLED (i, 3) {
    ((Real *)args->at.points)[index * POINT_RECORD + AT_POINT_STEP + i] = y[i];
    vector[i] = -y[i];
  }
}

KERNEL(read_stored_points, ITEMS) {
  UNROLLED (i, 3) {
    const int64_t at = i * args->layout.points + index;
    ((Real *)args->rows.point_vector)[3 * index + i] =
        (Real)(args->product.point_scale[at] * args->product.point_x[at]);
  }
}

KERNEL(write_stored_points, ITEMS) {
  UNROLLED (i, 3) {
    const int64_t at = i * args->layout.points + index;
    args->product.point_y[at] =
        args->product.point_scale[at] * ((const Real *)args->rows.point_vector)[3 * index + i];
  }
}
