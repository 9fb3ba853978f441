/* Lengths are metres. A camera that is not turned looks along -z, with y up. */
#include "datasets/shapes.h"

#include "common/memory.h"

#include <stdlib.h>
#include <sys/param.h>

int compare_camera_numbers(const void *a, const void *b) {
  return *(const int32_t *)a - *(const int32_t *)b;
}

static Turn yaw(double angle) { return turn_of((Vector){0, angle, 0}); }

static Turn wobbled(Turn turn, double sigma, Draws *draws) {
  return turn_product(turn, turn_of(vector_shaken((Vector){0}, sigma, draw_bell, draws)));
}

/* The first of `width` neighbours around `middle` that all lie in [0, count). */
static int64_t window_start(int64_t middle, int64_t width, int64_t count) {
  return MAX(0, MIN(middle - (width - 1) / 2, count - width));
}

/* ---- Orbit: photographs from all around a monument, each sharing points with most others. ---- */

static void place_orbit_cameras(Stance *cameras, int64_t count, Draws *draws) {
  const double spacing = MIN(2 * M_PI / (double)count, 0.4);
  for (int64_t i = 0; i < count; i++) {
    const Turn tilt = turn_of((Vector){draw_between(draws, -0.5, 0.1), 0, 0});
    const Turn turn = turn_product(yaw(spacing * (double)i), tilt);
    cameras[i].centre = turn_apply(turn, (Vector){0, 0, draw_between(draws, 20, 32)});
    cameras[i].turn = wobbled(turn, 0.05, draws);
  }
}

static int64_t longest_orbit_track(int64_t count) { return MAX(MIN(count, 16), count * 2 / 5); }

static Vector place_orbit_point(const Stance *cameras, int64_t count, int64_t anchor,
                                int64_t length, Draws *draws, int32_t *viewers) {
  /* One viewer from each equal part of the arc that faces the point. */
  const int64_t arc = MAX(length, longest_orbit_track(count) * 3 / 4);
  for (int64_t k = 0; k < length; k++) {
    const int64_t first = k * arc / length, width = (k + 1) * arc / length - first;
    const int64_t offset = first + (int64_t)(draw_bits(draws) % width) - arc / 2;
    viewers[k] = (int32_t)((anchor + offset + count) % count);
  }
  qsort(viewers, length, sizeof *viewers, compare_camera_numbers);
  const Vector facing = cameras[anchor].centre;
  const double bearing = atan2(facing.x, facing.z) + draw_between(draws, -1.2, 1.2);
  const double height = draw_between(draws, -7, 7);
  return turn_apply(yaw(bearing), (Vector){0, height, draw_between(draws, 3, 9)});
}

/* ---- Street: a camera drives along a winding road and tracks the houses on both sides. ---- */

static void place_street_cameras(Stance *cameras, int64_t count, Draws *draws) {
  Vector position = {0, 0, 0.45 * (double)count};
  const double phase = draw_between(draws, 0, 2 * M_PI);
  for (int64_t i = 0; i < count; i++) {
    const double along = (double)i;
    const Turn heading = yaw(0.5 * sin(along / 170 + phase) + 0.15 * sin(along / 47));
    const Vector stride = {0, 0.03 * sin(along / 90), -draw_between(draws, 0.8, 1.2)};
    position = vector_plus(position, turn_apply(heading, stride));
    cameras[i].centre = vector_shaken(position, 0.05, draw_bell, draws);
    cameras[i].turn = wobbled(heading, 0.05, draws);
  }
}

static int64_t longest_street_track(int64_t count) { return MIN(count, 40); }

/* A point is followed through consecutive frames until it nears the image's edge. Long tracks
 * belong to distant points, and none lies where the camera is heading, so each has parallax. */
static Vector place_street_point(const Stance *cameras, int64_t count, int64_t anchor,
                                 int64_t length, Draws *draws, int32_t *viewers) {
  const int64_t first = window_start(anchor, length, count);
  for (int64_t k = 0; k < length; k++) viewers[k] = (int32_t)(first + k);
  const double depth = (4 + 0.5 * (double)length) * draw_between(draws, 1, 3);
  const double side = draw_bits(draws) & 1 ? 1 : -1;
  const double x = side * draw_between(draws, 0.3, 0.9), y = draw_between(draws, -0.4, 0.6);
  const Stance *last = &cameras[first + length - 1];
  return vector_plus(last->centre,
                     turn_apply(last->turn, vector_scaled(depth, (Vector){x, y, -1})));
}

/* ---- Aerial: a survey flight back and forth over a town, looking straight down. ---- */

enum { FOOTPRINT_COLUMNS = 9, FOOTPRINT_ROWS = 5 };
static const double COLUMN_SPACING = 11, ROW_SPACING = 20, ALTITUDE = 100;

typedef struct Flight {
  int64_t columns, rows;
} Flight;

static Flight flight_of(int64_t count) {
  const int64_t columns = (int64_t)ceil(sqrt(2 * (double)count));
  return (Flight){columns, (count + columns - 1) / columns};
}

/* Odd rows are flown backwards. Applied twice, this gives the column back. */
static int64_t flown_column(Flight flight, int64_t row, int64_t column) {
  return row % 2 ? flight.columns - 1 - column : column;
}

static void place_aerial_cameras(Stance *cameras, int64_t count, Draws *draws) {
  const Flight flight = flight_of(count);
  for (int64_t i = 0; i < count; i++) {
    const int64_t row = i / flight.columns, column = flown_column(flight, row, i % flight.columns);
    const Vector planned = {COLUMN_SPACING * ((double)column - (double)flight.columns / 2),
                            ROW_SPACING * ((double)row - (double)flight.rows / 2), ALTITUDE};
    cameras[i].centre = vector_shaken(planned, 1, draw_bell, draws);
    cameras[i].turn = wobbled(turn_of((Vector){0, 0, row % 2 ? M_PI_2 : -M_PI_2}), 0.06, draws);
  }
}

/* The last row may be unfinished, so it does not count. */
static int64_t longest_aerial_track(int64_t count) {
  const Flight flight = flight_of(count);
  return MIN(flight.columns, FOOTPRINT_COLUMNS) * MIN(count / flight.columns, FOOTPRINT_ROWS - 1);
}

/* Of the cameras around it, a point is seen by a random choice that favours the near ones. */
static Vector place_aerial_point(const Stance *cameras, int64_t count, int64_t anchor,
                                 int64_t length, Draws *draws, int32_t *viewers) {
  Vector point = vector_shaken(cameras[anchor].centre, 12, draw_bell, draws);
  point.z = 10 * sin(point.x / 150) * cos(point.y / 210) + draw_between(draws, -20, 20);

  const Flight flight = flight_of(count);
  const int64_t rows = MIN(flight.rows, FOOTPRINT_ROWS), anchor_row = anchor / flight.columns;
  const int64_t columns = MIN(flight.columns, FOOTPRINT_COLUMNS);
  const int64_t first_row = window_start(anchor_row, rows, flight.rows);
  const int64_t first_column = window_start(
      flown_column(flight, anchor_row, anchor % flight.columns), columns, flight.columns);
  double ranks[FOOTPRINT_COLUMNS * FOOTPRINT_ROWS];
  int64_t chosen = 0;
  for (int64_t k = 0; k < rows * columns; k++) {
    const int64_t row = first_row + k / columns;
    const int64_t camera =
        row * flight.columns + flown_column(flight, row, first_column + k % columns);
    if (camera >= count) continue;
    const Vector offset = vector_minus(cameras[camera].centre, point);
    const double rank = (hypot(offset.x, offset.y) + 15) * draw_between(draws, 0.1, 1);
    int64_t slot = chosen;
    for (; slot > 0 && ranks[slot - 1] > rank; slot--)
      if (slot < length) ranks[slot] = ranks[slot - 1], viewers[slot] = viewers[slot - 1];
    if (slot < length) ranks[slot] = rank, viewers[slot] = (int32_t)camera;
    chosen = MIN(chosen + 1, length);
  }
  qsort(viewers, length, sizeof *viewers, compare_camera_numbers);
  return point;
}

static const Shape SHAPES[] = {
    {"orbit", 1200, 22, 0, place_orbit_cameras, longest_orbit_track, place_orbit_point},
    {"street", 600, 12, 1e-3, place_street_cameras, longest_street_track, place_street_point},
    {"aerial", 1500, 100, 0, place_aerial_cameras, longest_aerial_track, place_aerial_point},
};

const Shape *shape_at(size_t index) { return index < COUNT_OF(SHAPES) ? &SHAPES[index] : NULL; }
