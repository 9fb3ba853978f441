#include "settings.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <getopt.h>
#include <sched.h>
#include <sstream>
#include <vector>

namespace {

struct Row {
  const char *name;
  SettingType type;
  const char *default_value;
  const char *choices; /* separated by spaces; nullptr for numbers */
};

constexpr auto TEXT = SettingType::Text, BOOLEAN = SettingType::Boolean,
               INTEGER = SettingType::Integer, NUMBER = SettingType::Number;

/* The defaults are those of the Ceres library, but for the linear solver and the threads. */
constexpr Row ROWS[] = {
    {"backend", TEXT, "cpu", "cpu cuda"},
    {"linear_solver", TEXT, "sparse_schur",
     "sparse_schur dense_schur iterative_schur cgnr power_series"},
    {"preconditioner", TEXT, "jacobi",
     "jacobi identity schur_jacobi schur_power_series_expansion cluster_jacobi "
     "cluster_tridiagonal"},
    {"explicit_schur_complement", BOOLEAN, "false", "false true"},
    {"visibility_clustering", TEXT, "canonical_views", "canonical_views single_linkage"},
    {"precision", TEXT, "fp64", "fp64 fp32"},
    {"max_num_refinement_iterations", INTEGER, "0", nullptr},
    {"dense_linear_algebra_library", TEXT, "auto", "auto eigen lapack cuda"},
    {"sparse_linear_algebra_library", TEXT, "auto", "auto suite_sparse eigen_sparse cuda_sparse"},
    {"num_iterations", INTEGER, "50", nullptr},
    {"max_solver_time", NUMBER, "1e9", nullptr},
    {"target_cost", NUMBER, "0", nullptr},
    {"function_tolerance", NUMBER, "1e-6", nullptr},
    {"gradient_tolerance", NUMBER, "1e-10", nullptr},
    {"parameter_tolerance", NUMBER, "1e-8", nullptr},
    {"eta", NUMBER, "0.1", nullptr},
    {"max_linear_solver_iterations", INTEGER, "500", nullptr},
    {"initial_trust_region_radius", NUMBER, "1e4", nullptr},
    {"use_inner_iterations", BOOLEAN, "false", "false true"},
    {"use_nonmonotonic_steps", BOOLEAN, "false", "false true"},
    {"num_threads", INTEGER, "0", nullptr},
    {"loss", TEXT, "trivial", "trivial huber soft_l1 cauchy"},
    {"loss_scale", NUMBER, "1", nullptr},
    {"constant", TEXT, "none", "none intrinsics focal principal_point distortion poses points"},
    {"preset", TEXT, "ceres", "ceres"},
};
constexpr int ROW_COUNT = sizeof ROWS / sizeof *ROWS;

std::string canonical(std::string text) {
  for (char &c : text) c = c == '-' ? '_' : static_cast<char>(tolower(c & 0xff));
  return text;
}

bool contains(const std::string &list, char separator, const std::string &word) {
  return (separator + list + separator).find(separator + word + separator) != std::string::npos;
}

void check_choice(const Row &row, const std::string &word) {
  if (word.find(' ') != std::string::npos || !contains(row.choices, ' ', word))
    throw Unsupported("Ceres has no " + std::string(row.name) + " '" + word +
                      "'; the choices are: " + row.choices);
}

void check_number(const Row &row, const std::string &text) {
  double value = 0;
  const char *end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  const bool whole = value == std::floor(value) && value <= INT_MAX;
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(value) || value < 0 ||
      (row.type == INTEGER && !whole))
    throw BadUsage(std::string(row.name) + " needs a " + (row.type == INTEGER ? "whole " : "") +
                   "number of 0 or more, not '" + text + "'");
}

std::string checked_value(const Row &row, const std::string &given) {
  std::string value = canonical(given);
  if (value == "auto") return row.default_value;
  if (!row.choices) {
    check_number(row, given);
    return given;
  }
  if (std::string(row.name) != "constant") {
    check_choice(row, value);
    return value;
  }
  value.erase(std::remove(value.begin(), value.end(), ' '), value.end());
  std::istringstream words(value);
  for (std::string word; std::getline(words, word, ',');) check_choice(row, word);
  return value;
}

/* getopt_long is given each name in both spellings. */
std::vector<option> flag_table(std::vector<std::string> &dashed) {
  std::vector<option> table = {{"log", required_argument, nullptr, 'l'},
                               {"output", required_argument, nullptr, 'o'},
                               {"help", no_argument, nullptr, 'h'}};
  dashed.resize(ROW_COUNT);
  for (int i = 0; i < ROW_COUNT; i++) {
    dashed[i] = ROWS[i].name;
    std::replace(dashed[i].begin(), dashed[i].end(), '_', '-');
    table.push_back({ROWS[i].name, required_argument, nullptr, UCHAR_MAX + i});
    table.push_back({dashed[i].c_str(), required_argument, nullptr, UCHAR_MAX + i});
  }
  table.push_back({});
  return table;
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

} // namespace

Settings::Settings(int argc, char **argv) {
  for (const Row &row : ROWS) values[row.name] = {row.type, row.default_value};
  std::vector<std::string> names;
  const std::vector<option> table = flag_table(names);
  for (int code; (code = getopt_long(argc, argv, "h", table.data(), nullptr)) != -1;) {
    switch (code) {
    case 'l': log = optarg; break;
    case 'o': output = optarg; break;
    case 'h': help = true; return;
    case '?': throw BadUsage("see sheaf-ceres --help");
    default:
      const Row &row = ROWS[code - UCHAR_MAX];
      try {
        values[row.name].value = checked_value(row, optarg);
      } catch (const Unsupported &error) {
        refusal = error.what();
      }
    }
  }
  if (optind != argc - 1) throw BadUsage("give one BAL file; see sheaf-ceres --help");
  input = argv[optind];
  if (!integer("num_threads")) values["num_threads"].value = std::to_string(usable_cores());
}

bool Settings::holds(const std::string &group) const {
  return contains(text("constant"), ',', group);
}

void print_usage(FILE *stream) {
  fputs("usage: sheaf-ceres BAL_FILE [--log RUN.json] [--output BAL_FILE] [--OPTION=VALUE ...]\n\n"
        "Refines a BAL problem with Ceres Solver. The options, with the default first:\n\n",
        stream);
  for (const Row &row : ROWS)
    fprintf(stream, "  --%-31s%s\n", row.name, row.choices ? row.choices : row.default_value);
  fputs("\nbackend=cuda chooses Ceres's CUDA libraries, precision=fp32 its mixed-precision "
        "solves,\nand num_threads=0 every core.\n",
        stream);
}
