#include "formats/source.h"

#include "support/error.h"

#include <bzlib.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { RAW_BYTES = 1 << 16, PIECE_BYTES = 1 << 19, BZIP2_STATE_BYTES = 3700000 };

typedef enum Codec { PLAIN, BZIP2, GZIP } Codec;
typedef enum Progress { GOING, STREAM_ENDED, DAMAGED, NO_MEMORY } Progress;

struct Source {
  const char *path;
  int descriptor;
  int64_t file_bytes; /* -1 unless it is a regular file */
  int64_t offset;     /* of the next byte to come from the file */
  Codec codec;
  bool in_stream; /* a compressed file is any number of streams, end to end */
  bz_stream bzip2;
  z_stream gzip;
  char *next; /* the unused part of `raw` */
  size_t available;
  char raw[RAW_BYTES];
};

/* Reads from `offset`, or in sequence if that is negative. Returns the count, or -errno. */
static int64_t read_fully(int descriptor, char *bytes, size_t wanted, int64_t offset) {
  size_t got = 0;
  while (got < wanted) {
    const ssize_t count = offset < 0
                              ? read(descriptor, bytes + got, wanted - got)
                              : pread(descriptor, bytes + got, wanted - got, offset + (off_t)got);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return -errno;
    if (count > 0) got += count;
  }
  return (int64_t)got;
}

/* One thread cannot copy out of the page cache as fast as all of them parse. */
static int64_t read_in_parallel(const Source *source, char *bytes, size_t wanted) {
  int64_t result = (int64_t)wanted;
#pragma omp parallel for reduction(min : result) if (wanted > (size_t)2 * PIECE_BYTES)
  for (size_t start = 0; start < wanted; start += PIECE_BYTES) {
    const int64_t size = (int64_t)(wanted - start < PIECE_BYTES ? wanted - start : PIECE_BYTES);
    const int64_t count =
        read_fully(source->descriptor, bytes + start, size, source->offset + (int64_t)start);
    const int64_t reached = count < 0 ? count : (int64_t)start + count;
    if (count < size && reached < result) result = reached;
  }
  return result;
}

static sheaf_status read_raw(Source *source, char *bytes, size_t wanted, size_t *got,
                             sheaf_error *error) {
  const int64_t count = source->file_bytes < 0 ? read_fully(source->descriptor, bytes, wanted, -1)
                                               : read_in_parallel(source, bytes, wanted);
  *got = count < 0 ? 0 : count;
  source->offset += (int64_t)*got;
  if (count >= 0) return SHEAF_OK;
  return fail(error, SHEAF_BAD_INPUT, "%s: cannot read: %s", source->path, strerror((int)-count));
}

static sheaf_status refill(Source *source, sheaf_error *error) {
  source->next = source->raw;
  return read_raw(source, source->raw, RAW_BYTES, &source->available, error);
}

static void end_stream(Source *source) {
  if (source->in_stream && source->codec == BZIP2) BZ2_bzDecompressEnd(&source->bzip2);
  if (source->in_stream && source->codec == GZIP) inflateEnd(&source->gzip);
  source->in_stream = false;
}

static Progress step_bzip2(Source *source, char *bytes, size_t wanted, size_t *got) {
  bz_stream *stream = &source->bzip2;
  if (!source->in_stream && BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK) return NO_MEMORY;
  source->in_stream = true;
  stream->next_in = source->next;
  stream->avail_in = (unsigned)source->available;
  stream->next_out = bytes + *got;
  stream->avail_out = (unsigned)(wanted - *got);
  const int result = BZ2_bzDecompress(stream);
  source->next = stream->next_in;
  source->available = stream->avail_in;
  *got = wanted - stream->avail_out;
  if (result == BZ_OK) return GOING;
  if (result == BZ_STREAM_END) return STREAM_ENDED;
  return result == BZ_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static Progress step_gzip(Source *source, char *bytes, size_t wanted, size_t *got) {
  z_stream *stream = &source->gzip;
  if (!source->in_stream && inflateInit2(stream, 16 + MAX_WBITS) != Z_OK) return NO_MEMORY;
  source->in_stream = true;
  stream->next_in = (Bytef *)source->next;
  stream->avail_in = (unsigned)source->available;
  stream->next_out = (Bytef *)bytes + *got;
  stream->avail_out = (unsigned)(wanted - *got);
  const int result = inflate(stream, Z_NO_FLUSH);
  source->next = (char *)stream->next_in;
  source->available = stream->avail_in;
  *got = wanted - stream->avail_out;
  if (result == Z_OK || result == Z_BUF_ERROR) return GOING;
  if (result == Z_STREAM_END) return STREAM_ENDED;
  return result == Z_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static sheaf_status fail_stream(const Source *source, const char *cause, sheaf_error *error) {
  return fail(error, SHEAF_BAD_INPUT, "%s: byte %" PRId64 ": the %s data %s", source->path,
              source->offset - (int64_t)source->available,
              source->codec == BZIP2 ? "bzip2" : "gzip", cause);
}

static sheaf_status read_compressed(Source *source, char *bytes, size_t wanted, size_t *got,
                                    sheaf_error *error) {
  for (*got = 0; *got < wanted;) {
    if (source->available == 0) TRY(refill(source, error));
    const bool starved = source->available == 0;
    if (starved && !source->in_stream) break;
    const size_t before = *got;
    const Progress progress =
        (source->codec == BZIP2 ? step_bzip2 : step_gzip)(source, bytes, wanted, got);
    if (progress == STREAM_ENDED) end_stream(source);
    if (progress == NO_MEMORY) return fail_host_memory(error, BZIP2_STATE_BYTES, "decompression");
    if (progress == DAMAGED) return fail_stream(source, "is damaged", error);
    if (progress == GOING && starved && *got == before)
      return fail_stream(source, "ends early, as when a download or a copy breaks off", error);
  }
  return SHEAF_OK;
}

sheaf_status source_read(Source *source, char *bytes, size_t wanted, size_t *got,
                         sheaf_error *error) {
  if (source->codec != PLAIN) return read_compressed(source, bytes, wanted, got, error);
  const size_t held = source->available < wanted ? source->available : wanted;
  memcpy(bytes, source->next, held);
  source->next += held;
  source->available -= held;
  const sheaf_status status = read_raw(source, bytes + held, wanted - held, got, error);
  *got += held;
  return status;
}

sheaf_status source_open(const char *path, bool decompress, Source **source, sheaf_error *error) {
  Source *opened = *source = calloc(1, sizeof *opened);
  if (!opened) return fail_host_memory(error, sizeof *opened, "reading a file");
  opened->path = path;
  opened->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  struct stat file;
  if (opened->descriptor < 0 || fstat(opened->descriptor, &file) != 0)
    return fail(error, SHEAF_BAD_INPUT, "%s: cannot open: %s", path, strerror(errno));
  if (S_ISDIR(file.st_mode))
    return fail(error, SHEAF_BAD_INPUT, "%s: this is a folder, where a file should be", path);
  opened->file_bytes = S_ISREG(file.st_mode) ? file.st_size : -1;
  TRY(refill(opened, error));
  if (decompress && !memcmp(opened->raw, "BZh", 3)) opened->codec = BZIP2;
  if (decompress && !memcmp(opened->raw, "\x1f\x8b", 2)) opened->codec = GZIP;
  return SHEAF_OK;
}

int64_t source_size(const Source *source) {
  return source->codec == PLAIN ? source->file_bytes : -1;
}

void source_close(Source *source) {
  if (!source) return;
  end_stream(source);
  if (source->descriptor >= 0) close(source->descriptor);
  free(source);
}
