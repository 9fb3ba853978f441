/* A small problem's linear system by dense algebra and finite differences, to hold the solver's
 * against. */
#pragma once

#include "minimizer/solver.h"

typedef struct Matrix {
  int64_t rows, columns;
  double *values; /* row by row */
} Matrix;

#define ENTRY(matrix, row, column) (matrix).values[(int64_t)(row) * (matrix).columns + (column)]

/* Matrices live until free_matrices. */
Matrix zero_matrix(int64_t rows, int64_t columns);
void free_matrices(void);
Matrix transposed(Matrix a);
Matrix times(Matrix a, Matrix b);
/* Of two columns. */
double dot(Matrix a, Matrix b);
/* a + factor b */
Matrix plus(Matrix a, double factor, Matrix b);
Matrix diagonal_matrix(Matrix column);
Matrix identity_matrix(int64_t size);
/* Fails the test unless `a` is positive definite. */
Matrix inverse(Matrix a);
/* The diagonal blocks of that width. */
Matrix block_diagonal_of(Matrix a, int width);
/* The largest |a - b| at (i, j), over sqrt(|weights(i, i) weights(j, j)|) where that is not 0. */
double scaled_distance(Matrix a, Matrix b, Matrix weights);
/* |a - b| / |b|, in Frobenius's norm. */
double relative_distance(Matrix a, Matrix b);

/* A column, from the back end. */
Matrix downloaded(Backend *backend, const double *vector, int64_t size);
/* The matrix of y = apply(x), for vectors on the back end. */
Matrix matrix_of(Backend *backend, int64_t size, void (*apply)(void *, const double *x, double *y),
                 void *owner);

/* F is by the blocks' scaled unknowns. E is by the problem's points, unscaled, with zero columns
 * for held ones. All have the loss's weights. */
typedef struct DenseSystem {
  Matrix F, E, r;
  Matrix damping, point_damping; /* diagonal */
  Matrix B;                      /* F'F + damping */
  Matrix C_inverse;              /* of E'E + point_damping */
  Matrix S, rhs;                 /* S has the damping */
} DenseSystem;

/* Evaluates the solver's start, scales its columns and runs system_linearize with this damping. */
System *linearize_solver(sheaf_solver *solver, double lambda, bool eliminated);
/* The same system, by other means. Of the solver it takes only the numbering and the scale. */
DenseSystem dense_system(sheaf_solver *solver, double lambda);
/* Of the preconditioner that the settings name, built anew. */
Matrix preconditioner_matrix(System *system);
