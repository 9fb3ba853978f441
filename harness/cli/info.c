#include "cli/commands.h"
#include "cli/solve_printing.h"
#include "cli/solve_request.h"
#include "common/json.h"
#include "common/message.h"
#include "common/text.h"
#include "datasets/best_costs.h"
#include "datasets/survey.h"

#include <math.h>

static const char USAGE[] = "usage: sheaf datasets info INPUT [--json] [PREPARATION]\n";

static json_t *tracks_record(const Survey *survey, const sheaf_arrays *arrays) {
  json_t *classes = json_array();
  for (int i = 0; i < TRACK_CLASSES; i++)
    if (survey->tracks[i])
      json_array_append_new(classes, json_pack("{sI sI sI}", "from",
                                               (json_int_t)(i ? track_class_limit(i - 1) + 1 : 0),
                                               "to", (json_int_t)track_class_limit(i), "points",
                                               (json_int_t)survey->tracks[i]));
  const double mean = (double)arrays->observation_count / fmax(1, (double)arrays->point_count);
  return json_pack("{sI sI sf sI so}", "min", (json_int_t)survey->shortest_track, "median",
                   (json_int_t)survey->median_track, "mean", mean, "max",
                   (json_int_t)survey->longest_track, "histogram", classes);
}

static json_t *oddities_record(const Survey *survey) {
  return json_pack("{sI sI sI sI sI sI sI}", "points_never_seen", (json_int_t)survey->tracks[0],
                   "points_seen_once", (json_int_t)survey->tracks[1], "cameras_that_see_nothing",
                   (json_int_t)survey->blind_cameras, "observations_behind_their_camera",
                   (json_int_t)survey->behind, "observations_with_no_finite_cost",
                   (json_int_t)survey->not_finite, "repeated_observations",
                   (json_int_t)survey->repeated, "disconnected_parts",
                   (json_int_t)(survey->components > 1 ? survey->components : 0));
}

static json_t *models_record(const sheaf_arrays *arrays) {
  json_t *models = json_object();
  for (int64_t i = 0; i < arrays->camera_count; i++) {
    const char *name = sheaf_camera_model_name(arrays->camera_models[i]);
    json_object_set_new(models, name,
                        json_integer(json_integer_value(json_object_get(models, name)) + 1));
  }
  return models;
}

static json_t *describe(const Input *input) {
  const sheaf_arrays *arrays = sheaf_problem_arrays(input->problem);
  const Survey survey = survey_problem(arrays);
  PixelErrors errors;
  const double cost = plain_cost_and_errors(arrays, (PlainLoss){0}, &errors);
  double best = NAN;
  best_known_cost(
      &(CostKey){.content_sha256 = input->content_sha256.hex, .preparation = input->preparation},
      &best);
  json_t *record = input_record(input);
  json_object_update_new(
      record, json_pack("{so so so so so so so so}", "cost", json_of_number(cost),
                        "best_known_cost", json_of_number(best), "rms_error",
                        json_of_number(errors.rms), "median_error", json_of_number(errors.median),
                        "nearest_depth", json_of_number(survey.nearest_depth), "camera_models",
                        models_record(arrays), "track_lengths", tracks_record(&survey, arrays),
                        "oddities", oddities_record(&survey)));
  return record;
}

/* "31 observations behind their camera" from each member that is not 0. */
static void print_counts(const char *label, json_t *counts, bool as_words) {
  const char *key;
  json_t *count;
  json_object_foreach(counts, key, count) {
    if (!json_integer_value(count)) continue;
    printf("%-20s%s ", label, count_text(json_integer_value(count)).text);
    for (size_t i = 0; key[i]; i++) putchar(as_words && key[i] == '_' ? ' ' : key[i]);
    putchar('\n');
    label = "";
  }
  if (*label) printf("%-20snone\n", label);
}

static void print_tracks(const json_t *tracks, double points) {
  printf("%-20s%.0f to %.0f, median %.0f, mean %.2f\n", "Track lengths",
         json_number_at(tracks, "min", 0), json_number_at(tracks, "max", 0),
         json_number_at(tracks, "median", 0), json_number_at(tracks, "mean", 0));
  size_t index;
  const json_t *row;
  json_array_foreach(json_object_get(tracks, "histogram"), index, row) {
    const double from = json_number_at(row, "from", 0), to = json_number_at(row, "to", 0);
    const double count = json_number_at(row, "points", 0);
    char range[48];
    snprintf(range, sizeof range, from < to ? "%.0f to %.0f" : "%.0f", from, to);
    printf("  %-18s%11s points %5.1f%%\n", range, count_text((int64_t)count).text,
           100 * count / points);
  }
}

static void print_description(const Input *input, const json_t *record) {
  print_problem(input);
  print_counts("Camera models", json_object_get(record, "camera_models"), false);
  printf("%-20s%.9e\n", "Cost", json_number_at(record, "cost", INFINITY));
  const double best = json_number_at(record, "best_known_cost", NAN);
  if (!isnan(best)) printf("%-20s%.9e\n", "Best known cost", best);
  printf("%-20sRMS %.6g, median %.6g\n", "Error, px", json_number_at(record, "rms_error", INFINITY),
         json_number_at(record, "median_error", INFINITY));
  printf("%-20s%.3g\n", "Nearest depth", json_number_at(record, "nearest_depth", INFINITY));
  print_tracks(json_object_get(record, "track_lengths"), json_number_at(record, "points", 0));
  print_counts("Oddities", json_object_get(record, "oddities"), true);
  printf("%-20s%s\n", "Content SHA-256", input->content_sha256.hex);
}

int command_info(int argc, char **argv) {
  (void)argc;
  const char *name = NULL;
  bool as_json = false, help = false;
  Preparation preparation = {0};
  sheaf_error error;
  for (FlagReader flags = {.words = argv + 1}; flag_next(&flags);) {
    const bool taken = !*flags.name              ? flag_operand(&flags, "INPUT", &name, &error)
                       : flag_is(&flags, "json") ? flag_switch(&flags, &as_json, &error)
                       : flag_is(&flags, "help")
                           ? flag_switch(&flags, &help, &error)
                           : take_preparation_flag(&preparation, &flags, &error);
    if (!taken) return report_error(&error);
  }
  if (help) printf("%s\nPreparation:\n", USAGE), print_option_table(preparation_option_at);
  if (!help && !name) fputs(USAGE, stderr);
  if (help || !name) return help ? EXIT_DONE : EXIT_BAD_USAGE;

  Input input;
  if (!input_load(&input, name, &preparation, true, &error)) return report_error(&error);
  json_t *record = describe(&input);
  if (as_json) {
    json_dumpf(record, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(17));
    putchar('\n');
  } else {
    print_description(&input, record);
  }
  json_decref(record);
  input_free(&input);
  return EXIT_DONE;
}
