/* Sorting and scanning, by CUB. */
#include "backend/cuda/context.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

namespace {

/* CUB is called once for the size of its scratch space, and once to work. */
template <class Call> void with_scratch(Backend *backend, const char *what, Call call) {
  size_t bytes = 0;
  if (!cuda_check(backend, call(nullptr, bytes), what)) return;
  void *scratch = backend_allocate(backend, 1, bytes);
  if (scratch) cuda_check(backend, call(scratch, bytes), what);
  backend_release(backend, scratch);
}

template <class Key>
bool sort(Backend *backend, void *keys[2], uint32_t *values[2], int64_t count, int bits) {
  cub::DoubleBuffer<Key> both_keys(static_cast<Key *>(keys[0]), static_cast<Key *>(keys[1]));
  cub::DoubleBuffer<uint32_t> both_values(values[0], values[1]);
  with_scratch(backend, "sorting", [&](void *scratch, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_values,
                                           static_cast<uint32_t>(count), 0, bits,
                                           stream_of(backend));
  });
  return both_keys.selector;
}

template <class Value> void scan(Backend *backend, Value *values, int64_t count) {
  with_scratch(backend, "scanning", [&](void *scratch, size_t &bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, values,
                                         static_cast<uint32_t>(count), stream_of(backend));
  });
}

} // namespace

bool cuda_sort(Backend *backend, void *keys[2], uint32_t *values[2], int64_t count, int bits) {
  return bits > 32 ? sort<uint64_t>(backend, keys, values, count, bits)
                   : sort<uint32_t>(backend, keys, values, count, bits);
}

void cuda_scan(Backend *backend, void *values, int64_t count, size_t value_bytes) {
  if (value_bytes == sizeof(uint32_t))
    scan(backend, static_cast<uint32_t *>(values), count);
  else
    scan(backend, static_cast<uint64_t *>(values), count);
}
