/* A team's lanes as the threads of a warp: each wide type is one thread's scalar. Functions with
 * the ending 64 take Doubles, and those with _index take Indices. */
#pragma once

enum { LANES = 32 };

typedef Real Reals;
typedef double Doubles;
typedef int32_t Indices;
typedef int32_t Mask; /* made by comparing Indices; combine with & and |, negate with == 0 */

/* For scalar code: EACH_LANE (lane) LANE(values, lane) = ... */
#define EACH_LANE(lane) for (int lane = 0; lane < 1; lane++)
#define LANE(values, lane) (values)

DEVICE Indices lane_numbers() { return threadIdx.x % LANES; }
/* True in one thread of the team. */
DEVICE bool is_first_lane() { return lane_numbers() == 0; }
DEVICE Reals narrow(Doubles values) { return (Reals)values; }
DEVICE Doubles widen(Reals values) { return values; }
DEVICE Mask below64(Doubles left, Doubles right) { return left < right; }
/* `right` where either is not a number. */
DEVICE Doubles larger64(Doubles left, Doubles right) { return left > right ? left : right; }
DEVICE Doubles magnitude64(Doubles values) { return fabs(values); }
/* Of numbers from 0 up. */
DEVICE Reals arc_tangent(Reals values) { return atan(values); }
DEVICE Doubles arc_tangent64(Doubles values) { return atan(values); }
/* Without a branch, as inverse_root is. A subnormal number counts as 0, and the reciprocal of 0 or
 * of infinity may be no number. */
DEVICE Doubles reciprocal64(Doubles values) {
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(values));
  const double error = fma(-values, inverse, 1.0);
  inverse = fma(inverse, fma(error, error, error), inverse);
  return fma(inverse, fma(-values, inverse, 1.0), inverse);
}
DEVICE Reals reciprocal(Reals values) {
  if (REAL_IS_DOUBLE) return reciprocal64(values);
  float inverse;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"((float)values));
  return inverse;
}
DEVICE Doubles reciprocal_root64(Doubles values) { return inverse_root(values); }
DEVICE Reals reciprocal_root(Reals values) {
  return REAL_IS_DOUBLE ? reciprocal_root64(values) : rsqrt(values);
}
/* Rounded alike wherever it is compiled. */
DEVICE Reals multiply_add(Reals left, Reals right, Reals term) { return fma(left, right, term); }
DEVICE Indices whole(Reals values) { return (Indices)values; }
DEVICE Indices whole64(Doubles values) { return (Indices)values; }
DEVICE bool any_lane(Mask mask) { return __any_sync(ALL_LANES, mask); }
/* Whether this thread has a lane of the mask. The threads of a team may then part ways. */
DEVICE bool is_needed(Mask mask) { return mask; }

/* load and store take LANES numbers in a row. `at` counts as unsigned. sum_groups gives each
 * lane the sums of `count` values over its aligned group of 2^log_size lanes. */
#define DEFINE_ACCESS(suffix, Scalar)                                                              \
  DEVICE Scalar splat##suffix(Scalar value) { return value; }                                      \
  DEVICE Scalar choose##suffix(Mask mask, Scalar yes, Scalar no) { return mask ? yes : no; }       \
  DEVICE Scalar load##suffix(const Scalar *row) { return row[lane_numbers()]; }                    \
  DEVICE Scalar load_at##suffix(const Scalar *base, Indices at) { return base[(uint32_t)at]; }     \
  DEVICE void store##suffix(Scalar *row, Scalar values) { row[lane_numbers()] = values; }          \
  DEVICE void store_at##suffix(Scalar *base, Indices at, Mask mask, Scalar values) {               \
    if (mask) base[(uint32_t)at] = values;                                                         \
  }                                                                                                \
  DEVICE void sum_groups##suffix(Scalar values[], int count, int log_size) {                       \
    _Pragma("unroll 1") for (int step = 0; step < log_size; step++) UNROLLED (i, count)            \
        values[i] += __shfl_xor_sync(ALL_LANES, values[i], 1 << step);                             \
  }
DEFINE_ACCESS(, Real)
DEFINE_ACCESS(64, double)
DEFINE_ACCESS(_index, int32_t)
#undef DEFINE_ACCESS

/* For indices that are read once, and should not push records out of the caches. */
DEVICE Indices stream_at_index(const int32_t *base, Indices at) {
  return __ldcs(base + (uint32_t)at);
}
DEVICE Indices stream_index(const int32_t *base, uint32_t first) {
  return stream_at_index(base, (int32_t)first + lane_numbers());
}

/* For a loop's next turn. The compiler would move a plain load to that turn. */
DEVICE Doubles load_ahead64(const double *row) { return __ldca(row + lane_numbers()); }

/* Asks for up to 4 KB of what will soon be read. */
DEVICE void prefetch(const void *first, int64_t bytes) {
  if (128 * lane_numbers() < bytes)
    asm volatile("prefetch.global.L2 [%0];" ::"l"((const char *)first + 128 * lane_numbers()));
}

/* The most that one instruction moves. */
template <class Scalar> struct alignas(16) Packet {
  enum { SIZE = 16 / sizeof(Scalar) };
  Scalar values[SIZE];
};

template <class Scalar> DEVICE void read_record(const Scalar *record, int count, Scalar *out) {
  const int size = Packet<Scalar>::SIZE;
  UNROLLED (i, count / size) {
    const Packet<Scalar> packet = ((const Packet<Scalar> *)record)[i];
    UNROLLED (j, size) out[size * i + j] = packet.values[j];
  }
}

/* The first `count` numbers of each lane's record, or of one for all. Records are 16 bytes
 * apart or a multiple, and `count` is a multiple of 4, or for gather64 of 2. */
DEVICE void gather(const Real *base, int stride, Indices at, int count, Reals *out) {
  read_record(base + (size_t)(uint32_t)at * stride, count, out);
}
DEVICE void gather64(const double *base, int stride, Indices at, int count, Doubles *out) {
  read_record(base + (size_t)(uint32_t)at * stride, count, out);
}
DEVICE void broadcast(const Real *record, int count, Reals *out) {
  read_record(record, count, out);
}

DEVICE void scatter(Real *base, int stride, Indices at, Mask mask, int count, const Reals *values) {
  const int size = Packet<Real>::SIZE;
  if (!mask) return;
  UNROLLED (i, count / size) {
    Packet<Real> packet;
    UNROLLED (j, size) packet.values[j] = values[size * i + j];
    ((Packet<Real> *)(base + (size_t)(uint32_t)at * stride))[i] = packet;
  }
}

struct alignas(2 * sizeof(Real)) Pair {
  Real first, second;
};
DEVICE void store_pairs(Real *row, const Reals pair[2]) {
  ((Pair *)row)[lane_numbers()] = Pair{pair[0], pair[1]};
}
DEVICE void load_pairs_at(const Real *base, Indices at, Reals pair[2]) {
  const Pair both = ((const Pair *)base)[(uint32_t)at];
  pair[0] = both.first;
  pair[1] = both.second;
}

DEVICE double team_sum64(Doubles values) { return warp_sum(values); }

/* Sums COUNT numbers over the warp with about COUNT shuffles: at each step a lane hands half of
 * its numbers to its partner. Only the first `valid` of them are real. */
template <int COUNT, int PARTNER>
DEVICE void store_sums(const Reals *values, int valid, Real *out) {
  if constexpr (PARTNER == 0) {
    UNROLLED (i, COUNT)
      if (i < valid) out[i] = values[i];
  } else {
    constexpr int HALF = (COUNT + 1) / 2;
    const bool upper = lane_numbers() & PARTNER;
    Reals kept[HALF];
    UNROLLED (i, HALF) {
      const Reals low = values[i];
      const Reals high = i + HALF < COUNT ? values[i + HALF] : 0;
      kept[i] = (upper ? high : low) + __shfl_xor_sync(ALL_LANES, upper ? low : high, PARTNER);
    }
    store_sums<HALF, PARTNER / 2>(kept, upper ? valid - HALF : min(valid, HALF),
                                  upper ? out + HALF : out);
  }
}
/* out[i] = the team's sum of values[i], for a constant `count`. */
#define STORE_TEAM_SUMS(values, count, out) store_sums<count, LANES / 2>(values, count, out)

/* For the members of Totals. */
DEVICE void add_lanes(double *total, Doubles values) { *total += values; }
DEVICE void raise_to_lanes(double *peak, Doubles values) { *peak = fmax(*peak, values); }
