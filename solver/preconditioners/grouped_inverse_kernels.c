#include "backend/kernel.h"
#include "preconditioners/grouped_inverse.h"

/* Of the damped block, for i >= j. */
DEVICE double member_entry(const GroupedInverse *self, const GroupMember *member, int i, int j) {
  const int64_t block = member->block;
  const double entry = self->blocks[block * triangle_size(self->width) +
                                    lower_at(member->entries[i], member->entries[j])];
  return i == j ? fabs(entry) + self->damping[block * self->width + member->entries[i]] : entry;
}

/* The library inverts D A D, with the D that makes its diagonal 1. */
DEVICE void find_balance(const GroupedInverse *self, const GroupMember *member, double *D) {
  for (int i = 0; i < member->dimension; i++) D[i] = inverse_root(member_entry(self, member, i, i));
}

KERNEL(gather_member, HEAVY_ITEMS) {
  const GroupMember member = args->members[index];
  const int n = member.dimension;
  const int64_t square = (int64_t)args->width * args->width;
  double *matrix = args->room + 2 * index * square;
  double D[MOST_BLOCK_ENTRIES];
  args->all.matrices[index] = matrix;
  args->all.inverses[index] = matrix + square;
  find_balance(args, &member, D);
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      matrix[i + j * n] = matrix[j + i * n] = D[i] * D[j] * member_entry(args, &member, i, j);
}

/* Turns the lower triangle of B, by columns, into L with L'L = B, if B is positive definite. */
DEVICE bool factor_backwards(double *B, int n) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = i; j >= 0; j--) {
      double entry = B[i + j * n];
      for (int k = i + 1; k < n; k++) entry -= B[k + i * n] * B[k + j * n];
      if (j == i && !(entry > 0 && entry < HUGE_VAL)) return false;
      B[i + j * n] = j == i ? sqrt(entry) : entry / B[i + i * n];
    }
  return true;
}

DEVICE void set_factor_entry(const GroupedInverse *self, int64_t block, int row, int column,
                             double value) {
  const int64_t at = block * triangle_size(self->width) + lower_at(row, column);
  if (self->is_double)
    ((double *)self->factors.triangles)[at] = value;
  else if (self->factors.is_bf16)
    ((Bf16 *)self->factors.triangles)[at] = to_bf16((float)value);
  else
    ((float *)self->factors.triangles)[at] = (float)value;
}

KERNEL(factor_inverse, HEAVY_ITEMS) {
  const GroupMember member = args->members[index];
  const int n = member.dimension;
  double *L = args->all.inverses[index];
  double D[MOST_BLOCK_ENTRIES];
  const bool is_definite = args->all.info[index] == 0 && factor_backwards(L, n);
  if (!is_definite) args->report->breakdowns[BREAKDOWN_BLOCK] = 1;
  find_balance(args, &member, D);
  for (int i = 0; i < args->width; i++)
    for (int j = 0; j <= i; j++) set_factor_entry(args, member.block, i, j, i == j);
  for (int i = 0; i < n; i++)
    for (int j = is_definite ? 0 : i; j <= i; j++)
      set_factor_entry(args, member.block, member.entries[i], member.entries[j],
                       is_definite ? L[i + j * n] * D[j] : D[j]);
}
