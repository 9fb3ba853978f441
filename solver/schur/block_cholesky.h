/* The factorisation of a block matrix with its damping, over the entries that are not held. */
#pragma once

#include "scene/scene.h"
#include "schur/block_matrix.h"

typedef struct BlockCholesky BlockCholesky;

typedef enum Factorization {
  FACTORIZATION_DENSE, /* cuSOLVER or LAPACK, in the passes' precision */
  FACTORIZATION_SPARSE /* CHOLMOD */
} Factorization;

/* Reads the matrix's structure. The result belongs to the back end. */
C_LINKAGE BlockCholesky *block_cholesky_create(const Scene *scene, const BlockMatrix *matrix,
                                               Factorization kind);
/* Factorises the matrix plus diag(damping), with its diagonal raised by the share `shift`, and
 * waits. False if that is not positive definite. */
C_LINKAGE bool block_cholesky_factor(BlockCholesky *self, const double *damping, double shift);
/* x = A^-1 b; for a held entry x = b, as its damping is 1. */
C_LINKAGE void block_cholesky_solve(BlockCholesky *self, const double *b, double *x);
