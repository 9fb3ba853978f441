/* Dense Cholesky on the CPU. Tiles, whose size depends on the order alone, are shared among the
 * back end's threads, so every count of threads gives the same bits. */
#pragma once

#include "algebra/dense_cholesky.h"

bool tiled_cholesky_factor(const DenseCholesky *self);
/* In place, in the matrix's precision. */
void tiled_cholesky_solve(const DenseCholesky *self, void *vector);
