#include "datasets/cache.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/text.h"
#include "datasets/content_hash.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Another layout takes another version, here and in the folder's name. */
static const char MAGIC[16] = "sheaf cache 1";
static const char FOLDER[] = "parsed-1";

/* The arrays follow in the order of lay_out. The content hash is their checksum. */
typedef struct CacheHeader {
  char magic[16];
  FileStamp stamp;
  int64_t poses, cameras, points, observations, intrinsics_stride;
  char source[PATH_MAX];
  Sha256 sha256, content_sha256;
  Sha256 checksum; /* of all the above */
} CacheHeader;

typedef struct Section {
  const void **array;
  size_t bytes;
} Section;
enum { SECTION_COUNT = 8 };

/* Doubles come first, so that every array is aligned. Returns the size of the whole file. */
static size_t lay_out(sheaf_arrays *a, Section sections[SECTION_COUNT]) {
#define SECTION(name, count)                                                                       \
  { (const void **)&a->name, (size_t)(count) * sizeof *a->name }
  const Section all[SECTION_COUNT] = {
      SECTION(poses, 6 * a->pose_count),
      SECTION(intrinsics, a->intrinsics_stride * a->camera_count),
      SECTION(points, 3 * a->point_count),
      SECTION(pixels, 2 * a->observation_count),
      SECTION(pose_cameras, a->pose_count),
      SECTION(camera_models, a->camera_count),
      SECTION(observation_poses, a->observation_count),
      SECTION(observation_points, a->observation_count),
  };
#undef SECTION
  size_t total = sizeof(CacheHeader);
  for (int i = 0; i < SECTION_COUNT; i++) total += (sections[i] = all[i]).bytes;
  return total;
}

char *cache_path(const char *relative) {
  const char *own = getenv("SHEAF_CACHE"), *xdg = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  if (own && *own) return text_format("%s/%s", own, relative);
  if (xdg && *xdg == '/') return text_format("%s/sheaf/%s", xdg, relative);
  return text_format("%s/.cache/sheaf/%s", home && *home ? home : ".", relative);
}

/* One copy for each source, so that a changed file replaces its old copy. */
static char *copy_path(const char *path) {
  char source[PATH_MAX] = "";
  if (!realpath(path, source)) source[0] = '\0';
  char *name = text_format("%s/%.32s.bin", FOLDER, sha256_of_bytes(source, strlen(source)).hex);
  char *copy = cache_path(name);
  free(name);
  return copy;
}

static bool read_stamp(const char *path, FileStamp *stamp) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  *stamp = (FileStamp){(int64_t)status.st_ino,
                       status.st_size,
                       {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       {status.st_ctim.tv_sec, status.st_ctim.tv_nsec}};
  return true;
}

static bool is_unchanged(const char *path, const FileStamp *stamp) {
  FileStamp now;
  return read_stamp(path, &now) && !memcmp(&now, stamp, sizeof now);
}

/* Two changes within one tick of the file system's clock leave the same stamp, so the tick of the
 * last change must be over before the file is read. Where ticks are whole seconds, that is too long
 * to wait. */
bool stamp_file(const char *path, FileStamp *stamp) {
  static const double FINE_TICK = 0.02, COARSE_TICK = 2;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (!read_stamp(path, stamp)) return false;
  const double age =
      (double)(now.tv_sec - stamp->changed[0]) + 1e-9 * (double)(now.tv_nsec - stamp->changed[1]);
  if (!stamp->changed[1]) return age > COARSE_TICK;
  if (age < FINE_TICK) sleep_seconds(FINE_TICK);
  return true;
}

static Sha256 header_checksum(const CacheHeader *header) {
  return sha256_of_bytes(header, offsetof(CacheHeader, checksum));
}

/* Small enough that lay_out cannot overflow. */
static bool has_sane_counts(const CacheHeader *header) {
  const uint64_t all = header->poses | header->cameras | header->points | header->observations;
  return all <= INT32_MAX && (uint64_t)header->intrinsics_stride <= INT16_MAX;
}

static bool read_header(int file, CacheHeader *header) {
  return pread(file, header, sizeof *header, 0) == sizeof *header &&
         !memcmp(header->magic, MAGIC, sizeof MAGIC) && has_sane_counts(header) &&
         !memcmp(header_checksum(header).hex, header->checksum.hex, sizeof header->checksum.hex);
}

/* -1 unless there is a copy of the file as it was stamped. */
static int open_copy(const char *path, const FileStamp *stamp, int mode, CacheHeader *header) {
  char *copy = copy_path(path);
  const int file = open(copy, mode | O_CLOEXEC);
  free(copy);
  if (file < 0) return -1;
  if (read_header(file, header) && !memcmp(&header->stamp, stamp, sizeof *stamp)) return file;
  close(file);
  return -1;
}

bool cache_load(const char *path, const FileStamp *stamp, Input *input) {
  CacheHeader header;
  const int file = open_copy(path, stamp, O_RDONLY, &header);
  if (file < 0) return false;
  sheaf_arrays arrays = {.pose_count = header.poses,
                         .camera_count = header.cameras,
                         .point_count = header.points,
                         .observation_count = header.observations,
                         .intrinsics_stride = header.intrinsics_stride};
  Section sections[SECTION_COUNT];
  const size_t size = lay_out(&arrays, sections);
  const bool whole = lseek(file, 0, SEEK_END) == (off_t)size;
  char *bytes = whole ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  if (bytes == MAP_FAILED) return false;

  const char *next = bytes + sizeof header;
  for (int i = 0; i < SECTION_COUNT; next += sections[i++].bytes) *sections[i].array = next;
  const bool loaded = !strcmp(content_hash(&arrays).hex, header.content_sha256.hex) &&
                      sheaf_problem_create(&arrays, &input->problem, NULL) == SHEAF_OK;
  munmap(bytes, size);
  if (!loaded) return false;
  input->sha256 = header.sha256;
  input->content_sha256 = header.content_sha256;
  return true;
}

/* A copy of a file that has changed or gone, or what a killed writer left an hour ago. */
static bool is_useless(int file, const char *name) {
  CacheHeader header;
  struct stat status;
  if (text_ends_with(name, ".tmp"))
    return fstat(file, &status) == 0 && time(NULL) - status.st_mtime > 3600;
  return text_ends_with(name, ".bin") && read_header(file, &header) &&
         !is_unchanged(header.source, &header.stamp);
}

static void remove_useless_copies(const char *folder) {
  DIR *listing = opendir(folder);
  if (!listing) return;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    const int file = openat(dirfd(listing), entry->d_name, O_RDONLY | O_CLOEXEC);
    if (file < 0) continue;
    if (is_useless(file, entry->d_name)) unlinkat(dirfd(listing), entry->d_name, 0);
    close(file);
  }
  closedir(listing);
}

static void write_copy(const char *copy, const CacheHeader *header, sheaf_arrays arrays) {
  AtomicFile file;
  if (!atomic_file_open(&file, copy, NULL)) return;
  file.skip_sync = true;
  Section sections[SECTION_COUNT];
  lay_out(&arrays, sections);
  fwrite(header, sizeof *header, 1, file.stream);
  for (int i = 0; i < SECTION_COUNT; i++)
    fwrite(*sections[i].array, 1, sections[i].bytes, file.stream);
  atomic_file_commit(&file, NULL);
}

void cache_store(const char *path, const FileStamp *stamp, const Input *input) {
  const sheaf_arrays *arrays = sheaf_problem_arrays(input->problem);
  CacheHeader header;
  memset(&header, 0, sizeof header);
  if (!is_unchanged(path, stamp) || !realpath(path, header.source)) return;
  memcpy(header.magic, MAGIC, sizeof MAGIC);
  header.stamp = *stamp;
  header.poses = arrays->pose_count;
  header.cameras = arrays->camera_count;
  header.points = arrays->point_count;
  header.observations = arrays->observation_count;
  header.intrinsics_stride = arrays->intrinsics_stride;
  header.sha256 = input->sha256;
  header.content_sha256 =
      input->content_sha256.hex[0] ? input->content_sha256 : content_hash(arrays);
  header.checksum = header_checksum(&header);

  char *folder = cache_path(FOLDER), *copy = copy_path(path);
  remove_useless_copies(folder);
  if (make_folders(folder, NULL)) write_copy(copy, &header, *arrays);
  free(folder);
  free(copy);
}

void cache_store_hash(const char *path, const FileStamp *stamp, const Input *input) {
  CacheHeader header;
  const int file = is_unchanged(path, stamp) ? open_copy(path, stamp, O_RDWR, &header) : -1;
  if (file < 0) return;
  header.sha256 = input->sha256;
  header.checksum = header_checksum(&header);
  const ssize_t written = pwrite(file, &header, sizeof header, 0);
  (void)written; /* a torn header fails its checksum */
  close(file);
}
