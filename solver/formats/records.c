#include "formats/records.h"

#include "formats/paths.h"
#include "support/error.h"

#include <bzlib.h>
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>
#include <zlib.h>

enum { GZIP_STATE_BYTES = 270000, BZIP2_STATE_BYTES = 7600000 };

/* Both formats allow streams end to end, so each batch is a stream of its own. */
static void pack_gzip(const Buffer *text, Buffer *packed) {
  z_stream stream = {.next_in = (Bytef *)text->bytes, .avail_in = (unsigned)text->size};
  if (deflateInit2(&stream, 6, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    packed->refused = GZIP_STATE_BYTES;
    return;
  }
  stream.avail_out = (unsigned)deflateBound(&stream, text->size);
  stream.next_out = (Bytef *)buffer_room(packed, stream.avail_out);
  if (stream.next_out && deflate(&stream, Z_FINISH) != Z_STREAM_END)
    packed->refused = GZIP_STATE_BYTES;
  packed->size = stream.total_out;
  deflateEnd(&stream);
}

static void pack_bzip2(const Buffer *text, Buffer *packed) {
  unsigned size = (unsigned)(text->size + text->size / 100 + 600); /* libbz2's bound */
  char *room = buffer_room(packed, size);
  if (!room) return;
  if (BZ2_bzBuffToBuffCompress(room, &size, text->bytes, (unsigned)text->size, 9, 0, 0) != BZ_OK)
    packed->refused = BZIP2_STATE_BYTES;
  packed->size = size;
}

/* Returns whichever of the two buffers holds the batch's final bytes, or its failure. */
static const Buffer *prepare_batch(const Records *records, int64_t batch, const char *path,
                                   Buffer *text, Buffer *packed) {
  text->size = packed->size = 0;
  const int64_t first = batch * records->per_batch;
  for (int64_t i = first; i < first + records->per_batch && i < records->count; i++)
    records->put(text, records->content, i);
  const bool gzip = pathname_ends_with(path, ".gz"), bzip2 = pathname_ends_with(path, ".bz2");
  if (text->refused || !(gzip || bzip2)) return text;
  (gzip ? pack_gzip : pack_bzip2)(text, packed);
  return packed;
}

static sheaf_status write_batch(const Buffer *batch, int descriptor, const char *path,
                                sheaf_error *error) {
  TRY(buffer_status(batch, "writing a file", error));
  for (size_t done = 0; done < batch->size;) {
    const ssize_t count = write(descriptor, batch->bytes + done, batch->size - done);
    if (count < 0 && errno != EINTR) return fail_write(error, path);
    if (count > 0) done += count;
  }
  return SHEAF_OK;
}

sheaf_status records_write(const Records *records, int descriptor, const char *path,
                           sheaf_error *error) {
  const int64_t batches = (records->count + records->per_batch - 1) / records->per_batch;
  atomic_int status = SHEAF_OK;
#pragma omp parallel if (batches > 1)
  {
    Buffer text = {0}, packed = {0};
#pragma omp for ordered schedule(dynamic)
    for (int64_t batch = 0; batch < batches; batch++) {
      const Buffer *bytes =
          status == SHEAF_OK ? prepare_batch(records, batch, path, &text, &packed) : &text;
#pragma omp ordered
      if (status == SHEAF_OK) status = write_batch(bytes, descriptor, path, error);
    }
    buffer_free(&text);
    buffer_free(&packed);
  }
  const int result = status;
  return (sheaf_status)result;
}
