/* Only the order of the words matters, so a word's number in the file says where it belongs. Each
 * window is cut into chunks; the threads count every chunk's words, and then parse them. */
#include "formats/bal.h"
#include "formats/words.h"
#include "problem/storage.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdio.h>

enum {
  CHUNK_BYTES = 1 << 16,
  MAX_CHUNKS = WINDOW_MAX_BYTES / CHUNK_BYTES,
  PARALLEL_CHUNKS = 8,
  MAX_BYTES_PER_WORD = 512 /* on average, blanks included */
};

typedef struct Bal {
  Window *window;
  sheaf_problem *problem;
  ProblemSize size;
  int64_t camera_start, point_start, word_count; /* in words after the header */
  int64_t words_read;
} Bal;

typedef struct Chunk {
  const char *begin, *end;
  int64_t first_word, words, lines;
  const char *fault; /* the first word that could not be taken, or NULL */
  int64_t fault_word;
} Chunk;

static sheaf_status read_header(Bal *bal) {
  Window *window = bal->window;
  ProblemSize *size = &bal->size;
  TRY(skip_comments(window));
  if (at_file_end(window)) return window_fail(window, "the file is empty");
  TRY(take_integer(window, "the number of cameras", 0, PROBLEM_MAX_PARTS, &size->cameras));
  TRY(skip_blanks(window));
  TRY(take_integer(window, "the number of points", 0, PROBLEM_MAX_PARTS, &size->points));
  TRY(skip_blanks(window));
  TRY(take_integer(window, "the number of observations", 0, PROBLEM_MAX_OBSERVATIONS,
                   &size->observations));
  size->poses = size->cameras;
  bal->camera_start = 4 * size->observations;
  bal->point_start = bal->camera_start + 9 * size->cameras;
  bal->word_count = bal->point_start + 3 * size->points;
  return SHEAF_OK;
}

static int64_t items_within(int64_t words, int64_t width, int64_t count) {
  const int64_t items = words <= 0 ? 0 : (words + width - 1) / width;
  return items < count ? items : count;
}

/* Memory follows what the file holds or, by its length, can hold: never the header alone. */
static sheaf_status make_room(Bal *bal, int64_t words_seen, int64_t *room) {
  if (words_seen <= *room) return SHEAF_OK;
  const int64_t file_words = source_size(bal->window->source) / 2;
  *room = file_words >= bal->word_count && file_words >= words_seen ? file_words : 2 * words_seen;
  const int64_t cameras = items_within(*room - bal->camera_start, 9, bal->size.cameras);
  const ProblemSize size = {cameras, cameras,
                            items_within(*room - bal->point_start, 3, bal->size.points),
                            items_within(*room, 4, bal->size.observations)};
  return problem_resize(bal->problem, size, bal->window->error);
}

/* Cuts the window between words. A word that the window's end may have split is left for later. */
static int cut_into_chunks(const Window *window, Chunk chunks[MAX_CHUNKS]) {
  const char *end = window->end;
  while (!window->last && end > window->next && !is_blank(end[-1]) &&
         window->end - end <= MAX_WORD_BYTES + 1)
    end--;
  if (window->end - end > MAX_WORD_BYTES + 1) end = window->end;
  int count = 0;
  for (const char *begin = window->next; begin < end; count++) {
    const char *cut = end - begin > CHUNK_BYTES ? begin + CHUNK_BYTES : end;
    while (cut < end && !is_blank(*cut)) cut++;
    chunks[count] = (Chunk){.begin = begin, .end = cut};
    begin = cut;
  }
  return count;
}

/* Byte-sized sums over short runs let the compiler use the full width of a vector. */
static void count_words(Chunk *chunk) {
  enum { RUN = 192 };
  const char *text = chunk->begin;
  const int64_t length = chunk->end - text;
  chunk->words = !is_blank(text[0]);
  chunk->lines = text[0] == '\n';
  for (int64_t start = 1; start < length; start += RUN) {
    const int64_t stop = start + RUN < length ? start + RUN : length;
    uint8_t words = 0, lines = 0;
    for (int64_t i = start; i < stop; i++) {
      words = (uint8_t)(words + (is_blank(text[i - 1]) > is_blank(text[i])));
      lines = (uint8_t)(lines + (text[i] == '\n'));
    }
    chunk->words += words;
    chunk->lines += lines;
  }
}

static const char *take_index(const char *begin, const char *end, int64_t count, int32_t *index) {
  int64_t value = 0;
  const char *stop = word_as_integer(begin, end, &value);
  *index = (int32_t)value;
  return value >= 0 && value < count ? stop : NULL;
}

static const char *take_word(const Bal *bal, int64_t word, const char *begin, const char *end) {
  sheaf_problem *problem = bal->problem;
  if (word < bal->camera_start) {
    const int64_t i = word >> 2, field = word & 3;
    if (field == 0) return take_index(begin, end, bal->size.poses, &problem->observation_poses[i]);
    if (field == 1)
      return take_index(begin, end, bal->size.points, &problem->observation_points[i]);
    return word_as_number(begin, end, &problem->pixels[2 * i + field - 2]);
  }
  if (word >= bal->word_count) return NULL;
  if (word >= bal->point_start)
    return word_as_number(begin, end, &problem->points[word - bal->point_start]);
  const int64_t i = (word - bal->camera_start) / 9, field = (word - bal->camera_start) % 9;
  return word_as_number(begin, end,
                        field < 6 ? &problem->poses[6 * i + field]
                                  : &problem->intrinsics[3 * i + field - 6]);
}

static void parse_chunk(const Bal *bal, Chunk *chunk) {
  const char *next = chunk->begin;
  for (int64_t word = chunk->first_word; word < chunk->first_word + chunk->words; word++) {
    while (is_blank(*next)) next++;
    const char *stop = take_word(bal, word, next, chunk->end);
    if (!stop) {
      chunk->fault = next;
      chunk->fault_word = word;
      return;
    }
    next = stop;
  }
}

static void name_word(const Bal *bal, int64_t word, char *name, size_t capacity) {
  static const char *const OBSERVATION[] = {"the camera index", "the point index", "x", "y"};
  static const char *const CAMERA[] = {"the rotation", "the translation", "the intrinsics"};
  if (word < bal->camera_start)
    snprintf(name, capacity, "%s of observation %" PRId64, OBSERVATION[word % 4], word / 4);
  else if (word < bal->point_start)
    snprintf(name, capacity, "%s of camera %" PRId64, CAMERA[(word - bal->camera_start) % 9 / 3],
             (word - bal->camera_start) / 9);
  else
    snprintf(name, capacity, "a coordinate of point %" PRId64, (word - bal->point_start) / 3);
}

static sheaf_status fail_against_header(const Bal *bal, const char *cause) {
  return window_fail(bal->window,
                     "%s; the header promises %" PRId64 " cameras, %" PRId64 " points and %" PRId64
                     " observations",
                     cause, bal->size.cameras, bal->size.points, bal->size.observations);
}

static sheaf_status explain_fault(const Bal *bal, const Chunk *chunk) {
  Window *window = bal->window;
  for (const char *c = chunk->begin; c < chunk->fault; c++) window->line += *c == '\n';
  window->next = chunk->fault;
  const int64_t word = chunk->fault_word;
  double number = 0;
  const bool is_number = word_as_number(window->next, window->end, &number);
  if (word >= bal->word_count)
    return is_number ? fail_against_header(bal, "more numbers follow the last point")
                     : fail_word(window, "the end of the file");
  char name[64], cause[256], value[32];
  name_word(bal, word, name, sizeof name);
  if (!is_number) return fail_word(window, name);
  format_double(number, value);
  snprintf(cause, sizeof cause, "%s is %s, which is %s", name, value,
           number == trunc(number) ? "out of range (indices count from 0)"
                                   : "no whole number, so a count is wrong or a number is missing");
  return fail_against_header(bal, cause);
}

static sheaf_status parse_window(Bal *bal, int64_t *room) {
  Chunk chunks[MAX_CHUNKS];
  const int count = cut_into_chunks(bal->window, chunks);
#pragma omp parallel for schedule(dynamic) if (count >= PARALLEL_CHUNKS)
  for (int i = 0; i < count; i++) count_words(&chunks[i]);
  for (int i = 0; i < count; i++) {
    chunks[i].first_word = bal->words_read;
    bal->words_read += chunks[i].words;
  }
  TRY(make_room(bal, bal->words_read, room));
#pragma omp parallel for schedule(dynamic) if (count >= PARALLEL_CHUNKS)
  for (int i = 0; i < count; i++) parse_chunk(bal, &chunks[i]);
  for (int i = 0; i < count; i++) {
    if (chunks[i].fault) return explain_fault(bal, &chunks[i]);
    bal->window->line += chunks[i].lines;
    bal->window->next = chunks[i].end;
  }
  return SHEAF_OK;
}

static sheaf_status fail_early_end(const Bal *bal) {
  Window *window = bal->window;
  if (window->end > window->bytes && window->end[-1] == '\n') window->line--;
  char name[64], cause[128];
  name_word(bal, bal->words_read, name, sizeof name);
  snprintf(cause, sizeof cause, "the file ends early, before %s", name);
  return fail_against_header(bal, cause);
}

sheaf_status bal_read(Window *window, sheaf_problem **problem) {
  Bal bal = {.window = window};
  TRY(read_header(&bal));
  TRY(problem_new(3, SHEAF_FORMAT_BAL, problem, window->error));
  bal.problem = *problem;
  for (int64_t room = -1;;) {
    TRY(parse_window(&bal, &room));
    if (window->last) break;
    if (window_offset(window) > MAX_GAP_BYTES + MAX_BYTES_PER_WORD * bal.words_read)
      return window_fail(window, "the file is nearly all blanks: more than %d bytes a number",
                         MAX_BYTES_PER_WORD);
    TRY(window_advance(window));
  }
  if (bal.words_read < bal.word_count) return fail_early_end(&bal);
  problem_use_bal_cameras(*problem);
  return SHEAF_OK;
}
