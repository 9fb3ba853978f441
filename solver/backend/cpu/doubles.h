/* A double for each lane, in as many registers as that takes. GCC would keep one wider vector in
 * memory and copy it piecemeal. These operators are why the passes are compiled as C++. */
#pragma once

enum { LANES = 32 / sizeof(Real), LOG_LANES = __builtin_ctz(LANES), QUADS = LANES / 4 };

typedef double Quad __attribute__((vector_size(4 * sizeof(double))));
typedef int64_t QuadMask __attribute__((vector_size(sizeof(Quad))));

struct Doubles {
  Quad quads[QUADS];
  __attribute__((always_inline)) double &operator[](int lane) { return ((double *)quads)[lane]; }
};

/* Subtracting 0 changes no number, so it compiles to a broadcast. */
DEVICE Doubles splat64(double value) {
  Doubles all;
  UNROLLED (i, QUADS) all.quads[i] = value - Quad{};
  return all;
}

DEVICE Doubles operator-(Doubles values) {
  UNROLLED (i, QUADS) values.quads[i] = -values.quads[i];
  return values;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators
#define DEFINE_OPERATOR(plain, assigning)                                                          \
  DEVICE Doubles &operator assigning(Doubles &left, Doubles right) {                               \
    UNROLLED (i, QUADS) left.quads[i] = left.quads[i] plain right.quads[i];                        \
    return left;                                                                                   \
  }                                                                                                \
  DEVICE Doubles operator plain(Doubles left, Doubles right) { return left assigning right; }      \
  DEVICE Doubles operator plain(Doubles left, double right) { return left plain splat64(right); }  \
  DEVICE Doubles operator plain(double left, Doubles right) { return splat64(left) plain right; }
DEFINE_OPERATOR(+, +=)
DEFINE_OPERATOR(-, -=)
DEFINE_OPERATOR(*, *=)
DEFINE_OPERATOR(/, /=)
#undef DEFINE_OPERATOR
// NOLINTEND(bugprone-macro-parentheses)

DEVICE Doubles larger64(Doubles left, Doubles right) {
  UNROLLED (i, QUADS)
    left.quads[i] = left.quads[i] > right.quads[i] ? left.quads[i] : right.quads[i];
  return left;
}

DEVICE Doubles magnitude64(Doubles values) {
  UNROLLED (i, QUADS) values.quads[i] = (Quad)((QuadMask)values.quads[i] & INT64_MAX);
  return values;
}

DEVICE Doubles reciprocal64(Doubles values) { return 1 / values; }

DEVICE Doubles reciprocal_root64(Doubles values) {
  UNROLLED (i, QUADS) {
    const Quad quad = values.quads[i];
    values.quads[i] = 1 / Quad{sqrt(quad[0]), sqrt(quad[1]), sqrt(quad[2]), sqrt(quad[3])};
  }
  return values;
}

DEVICE Doubles arc_tangent64(Doubles values) {
  for (int lane = 0; lane < LANES; lane++) values[lane] = atan(values[lane]);
  return values;
}
