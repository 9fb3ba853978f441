#include "datasets/content_hash.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the hash is of little-endian numbers");

enum { PIECE_BYTES = 1 << 20, DIGEST_LETTERS = 64 };

/* The hash of the hashes of its pieces, so that all cores can work on one array. */
static Sha256 hash_array(const void *array, size_t bytes) {
  const size_t pieces = (bytes + PIECE_BYTES - 1) / PIECE_BYTES;
  char(*digests)[DIGEST_LETTERS] = must_allocate(pieces, sizeof *digests);
#pragma omp parallel for if (pieces > 4)
  for (size_t i = 0; i < pieces; i++) {
    const size_t start = i * PIECE_BYTES;
    const Sha256 piece =
        sha256_of_bytes((const char *)array + start, MIN(bytes - start, PIECE_BYTES));
    memcpy(digests[i], piece.hex, DIGEST_LETTERS);
  }
  const Sha256 hash = sha256_of_bytes(digests, pieces * DIGEST_LETTERS);
  free(digests);
  return hash;
}

/* Without the padding between cameras. */
static Sha256 hash_intrinsics(const sheaf_arrays *arrays) {
  double *packed = must_allocate(arrays->camera_count * arrays->intrinsics_stride, sizeof *packed);
  size_t count = 0;
  for (int64_t i = 0; i < arrays->camera_count; i++) {
    const int64_t size =
        MIN(sheaf_camera_model_size(arrays->camera_models[i]), arrays->intrinsics_stride);
    memcpy(packed + count, arrays->intrinsics + i * arrays->intrinsics_stride,
           size * sizeof *packed);
    count += size;
  }
  const Sha256 hash = hash_array(packed, count * sizeof *packed);
  free(packed);
  return hash;
}

Sha256 content_hash(const sheaf_arrays *arrays) {
  const size_t poses = arrays->pose_count, observations = arrays->observation_count;
  const Sha256 parts[] = {
      hash_array(arrays->poses, poses * 6 * sizeof(double)),
      hash_array(arrays->pose_cameras, poses * sizeof(int32_t)),
      hash_array(arrays->camera_models, arrays->camera_count * sizeof(int32_t)),
      hash_intrinsics(arrays),
      hash_array(arrays->points, arrays->point_count * 3 * sizeof(double)),
      hash_array(arrays->observation_poses, observations * sizeof(int32_t)),
      hash_array(arrays->observation_points, observations * sizeof(int32_t)),
      hash_array(arrays->pixels, observations * 2 * sizeof(double)),
  };
  char digests[COUNT_OF(parts)][DIGEST_LETTERS];
  for (size_t i = 0; i < COUNT_OF(parts); i++) memcpy(digests[i], parts[i].hex, DIGEST_LETTERS);
  return sha256_of_bytes(digests, sizeof digests);
}
