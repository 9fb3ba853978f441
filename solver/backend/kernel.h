/* Defining kernels, in the part of C17 that is also CUDA C++.
 *
 *   KERNEL(name, SHAPE) { ... }          runs for each `index` below the count, with `args`
 *   SUMMING_KERNEL(name, SHAPE) { ... }  also adds to `totals`
 *   FINISH(name) { ... }                 then runs once, with the grand `totals`
 *
 * The shape ITEMS runs each index on one thread, as does HEAVY_ITEMS, which the CPU shares out in
 * smaller lots. TEAMS gives it LANES lanes: a warp, or one thread's vector registers. A number
 * after the shape asks for that many blocks on a multiprocessor, which bounds the registers.
 *
 * Passes also have the type Real and the types Reals, Doubles, Indices and Mask, which hold one
 * value for each lane; see cuda/lanes.cuh for their functions. On CUDA all files of a variant are
 * compiled as one, so their static names must differ. */
#pragma once

#include "backend/declare.h"

#include <math.h>

#define FIRST_OF(first, ...) first
#define JOIN_NOW(first, second) first##_##second
#define JOIN(first, second) JOIN_NOW(first, second)

#ifdef KERNEL_VARIANT
#define LAUNCHER(name) JOIN(JOIN(name, KERNEL_TARGET), KERNEL_VARIANT)
#else
#define LAUNCHER(name) JOIN(name, KERNEL_TARGET)
#endif

#define BODY(name)                                                                                 \
  DEVICE void name##_body(const name##_arguments *args, int64_t index,                             \
                          __attribute__((unused)) Totals *totals)
#define FINISH(name) DEVICE void name##_finish(const name##_arguments *args, const Totals *totals)

DEVICE void merge_totals(Totals *totals, const Totals *more) {
  UNROLLED (i, TOTAL_SUMS) totals->sum[i] += more->sum[i];
  UNROLLED (i, TOTAL_PEAKS) totals->peak[i] = fmax(totals->peak[i], more->peak[i]);
}

#ifdef __CUDACC__
#include "backend/cuda/dialect.cuh"
#else
#include "backend/cpu/dialect.h"
#endif
