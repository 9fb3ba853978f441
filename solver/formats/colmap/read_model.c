#include "formats/colmap/reading.h"
#include "formats/paths.h"
#include "model/camera_table.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
  const char *binary_name, *text_name, *record;
  void (*read)(Reading *reading);
} FILES[COLMAP_FILES] = {
    [CAMERAS] = {"cameras.bin", "cameras.txt", "camera", colmap_read_camera},
    [IMAGES] = {"images.bin", "images.txt", "image", colmap_read_image},
    [POINTS] = {"points3D.bin", "points3D.txt", "point", colmap_read_point},
    [RIGS] = {"rigs.bin", "rigs.txt", "rig", colmap_read_rig},
    [FRAMES] = {"frames.bin", "frames.txt", "frame", colmap_read_frame},
};

const char *colmap_file_name(ColmapFile file, bool text) {
  return text ? FILES[file].text_name : FILES[file].binary_name;
}

static bool has_file(const char *folder, ColmapFile file, bool text) {
  char path[PATH_MAX];
  return pathname_join(path, folder, colmap_file_name(file, text)) && access(path, F_OK) == 0;
}

int colmap_files_present(const char *folder, bool text) {
  return has_file(folder, CAMERAS, text) + has_file(folder, IMAGES, text) +
         has_file(folder, POINTS, text);
}

bool colmap_is_model_file(const char *path, char folder[PATH_MAX]) {
  pathname_parent(folder, path);
  for (int text = 0; text < 2; text++)
    for (ColmapFile file = CAMERAS; file < COLMAP_FILES; file++)
      if (!strcmp(basename(path), colmap_file_name(file, text)))
        return colmap_files_present(folder, text) == 3;
  return false;
}

static int compare_ids(const void *left, const void *right) {
  const IdEntry *a = left, *b = right;
  return (a->id > b->id) - (a->id < b->id);
}

static const IdEntry *find_id(const Buffer *ids, int64_t id) {
  if (!ids->size) return NULL;
  return bsearch(&(IdEntry){.id = id}, ids->bytes, COUNT(*ids, IdEntry), sizeof(IdEntry),
                 compare_ids);
}

int64_t colmap_read_new_id(Reading *reading, const char *what) {
  Buffer *ids = &reading->ids[reading->file];
  IdEntry entry = {.index = COUNT(*ids, IdEntry), .place = window_place(&reading->fields.window)};
  entry.id = reading->file == POINTS ? field_integer(&reading->fields, what, I64, 0, INT64_MAX)
                                     : field_integer(&reading->fields, what, U32, 0, UINT32_MAX);
  APPEND(*ids, entry);
  return entry.id;
}

int64_t colmap_read_reference(Reading *reading, const char *what, ColmapFile file, Width width) {
  Fields *fields = &reading->fields;
  const int64_t id = field_integer(fields, what, width, 0, UINT32_MAX);
  const IdEntry *entry = find_id(&reading->ids[file], id);
  if (!entry)
    REFUSE(fields, "%s is %" PRId64 ", but %s has no such %s", what, id,
           colmap_file_name(file, fields->text), FILES[file].record);
  return entry && fields->status == SHEAF_OK ? entry->index : -1;
}

static sheaf_status sort_ids(Reading *reading, const char *path, sheaf_error *error) {
  IdEntry *ids = ITEMS(reading->ids[reading->file], IdEntry);
  const int64_t count = COUNT(reading->ids[reading->file], IdEntry);
  if (count > 1) qsort(ids, count, sizeof *ids, compare_ids);
  for (int64_t i = 1; i < count; i++)
    if (ids[i].id == ids[i - 1].id)
      return fail_at(error, path, ids[ids[i].index > ids[i - 1].index ? i : i - 1].place,
                     "this is the second %s with the id %" PRId64, FILES[reading->file].record,
                     ids[i].id);
  return SHEAF_OK;
}

/* Such a file would be one line, and with its usual heading all of it a comment. */
static sheaf_status refuse_bare_returns(const Window *window) {
  const size_t length = window->end - window->next;
  if (!length || memchr(window->next, '\n', length) || !memchr(window->next, '\r', length - 1))
    return SHEAF_OK;
  return window_fail(window, "the lines end in a bare CR; save the file with LF or CRLF");
}

static sheaf_status read_records(Reading *reading, const char *path, sheaf_error *error) {
  Fields *fields = &reading->fields;
  TRY(window_open(&fields->window, path, fields->text, error));
  if (fields->text) TRY(refuse_bare_returns(&fields->window));
  for (int64_t left = fields_begin_list(fields, "the number of records");
       fields_next_record(fields, &left);) {
    FILES[reading->file].read(reading);
    fields_end_line(fields);
    TRY(fields->status);
    TRY(draft_status(&reading->draft, error));
  }
  TRY(fields->status);
  TRY(buffer_status(&reading->ids[reading->file], "a model's ids", error));
  TRY(buffer_status(&reading->feature_places, "a model's images", error));
  TRY(buffer_status(&reading->tracked, "a model's 2D points", error));
  return sort_ids(reading, path, error);
}

static sheaf_status read_file(Reading *reading, const char *folder, ColmapFile file,
                              sheaf_error *error) {
  char path[PATH_MAX];
  if (!pathname_join(path, folder, colmap_file_name(file, reading->fields.text)))
    return fail(error, SHEAF_BAD_INPUT, "the path is too long: %s", folder);
  reading->file = file;
  const sheaf_status status = read_records(reading, path, error);
  window_close(&reading->fields.window);
  return status;
}

/* The tracks were checked against the images as they came; this is the other direction. */
static sheaf_status check_features(const Reading *reading, const char *folder, sheaf_error *error) {
  const Extras *extras = &reading->draft.extras;
  const bool text = reading->fields.text;
  for (int64_t i = 0; i < COUNT(extras->images, ColmapImage); i++) {
    const ColmapImage *image = ITEMS(extras->images, ColmapImage) + i;
    for (int64_t key = 0; key < image->feature_count; key++) {
      const int64_t id = ITEMS(extras->features, Feature)[image->first_feature + key].point_id;
      if (id == NO_POINT || ITEMS(reading->tracked, bool)[image->first_feature + key]) continue;
      char path[PATH_MAX];
      pathname_join(path, folder, colmap_file_name(IMAGES, text));
      return fail_at(error, path, ITEMS(reading->feature_places, Place)[i],
                     "2D point %" PRId64 " of image %" PRId64 " belongs to point %" PRId64
                     ", but %s %s",
                     key, image->id, id, colmap_file_name(POINTS, text),
                     find_id(&reading->ids[POINTS], id) ? "leaves it out of that point's track"
                                                        : "has no such point; is it cut short?");
    }
  }
  return SHEAF_OK;
}

static sheaf_status read_files(Reading *reading, const char *folder, sheaf_error *error) {
  Extras *extras = &reading->draft.extras;
  for (ColmapFile file = CAMERAS; file <= POINTS; file++)
    TRY(read_file(reading, folder, file, error));
  TRY(check_features(reading, folder, error));
  extras->has_rigs = has_file(folder, RIGS, reading->fields.text);
  extras->has_frames = has_file(folder, FRAMES, reading->fields.text);
  if (extras->has_rigs || extras->has_frames) TRY(read_file(reading, folder, RIGS, error));
  return extras->has_frames ? read_file(reading, folder, FRAMES, error) : SHEAF_OK;
}

static sheaf_status fail_no_model(const char *folder, sheaf_error *error) {
  static const char *const USUAL[] = {"0", "sparse/0", "sparse"};
  for (size_t i = 0; i < sizeof USUAL / sizeof *USUAL; i++) {
    char inner[PATH_MAX];
    if (pathname_join(inner, folder, USUAL[i]) &&
        (colmap_files_present(inner, false) || colmap_files_present(inner, true)))
      return fail(error, SHEAF_BAD_INPUT,
                  "%s: this folder holds no COLMAP model itself; did you mean %s?", folder, inner);
  }
  return fail(error, SHEAF_BAD_INPUT,
              "%s: this is a folder, but no COLMAP model: it lacks cameras, images and points3D "
              "(.bin or .txt)",
              folder);
}

sheaf_status colmap_read(const char *folder, sheaf_problem **problem, sheaf_error *error) {
  const int binary_files = colmap_files_present(folder, false);
  const int text_files = colmap_files_present(folder, true);
  if (binary_files + text_files == 0) return fail_no_model(folder, error);
  const bool text = text_files > binary_files; /* as in COLMAP, binary wins a tie */
  Reading reading = {.fields.text = text, .draft.intrinsics_stride = MAX_INTRINSICS};
  const sheaf_status status = read_files(&reading, folder, error);
  for (int file = 0; file < COLMAP_FILES; file++) buffer_free(&reading.ids[file]);
  buffer_free(&reading.feature_places);
  buffer_free(&reading.tracked);
  buffer_free(&reading.links);
  return draft_finish(&reading.draft, status,
                      text ? SHEAF_FORMAT_COLMAP_TEXT : SHEAF_FORMAT_COLMAP_BINARY, problem, error);
}
