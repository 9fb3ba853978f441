#include "support/number_text.h"

#include <charconv>
#include <clocale>
#include <cstdlib>
#include <cstring>

static const char *past_plus(const char *begin, const char *end) {
  return end - begin > 1 && begin[0] == '+' && begin[1] != '-' ? begin + 1 : begin;
}

// from_chars gives no value outside the range of a double, where strtod rounds.
static bool round_out_of_range(const char *begin, const char *end, double *value) {
  char text[1025] = "";
  if (static_cast<size_t>(end - begin) >= sizeof text) return false;
  std::memcpy(text, begin, end - begin);
  locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  if (!plain) return false;
  *value = strtod_l(text, nullptr, plain);
  freelocale(plain);
  return true;
}

const char *scan_double(const char *begin, const char *end, double *value) {
  const auto [stop, fault] = std::from_chars(past_plus(begin, end), end, *value);
  if (fault == std::errc()) return stop;
  const bool rounded =
      fault == std::errc::result_out_of_range && round_out_of_range(begin, stop, value);
  return rounded ? stop : nullptr;
}

const char *scan_integer(const char *begin, const char *end, int64_t *value) {
  const auto [stop, fault] = std::from_chars(past_plus(begin, end), end, *value);
  return fault == std::errc() ? stop : nullptr;
}

bool parse_double(const char *begin, const char *end, double *value) {
  return scan_double(begin, end, value) == end;
}

template <typename Number> static size_t format(Number value, char text[32]) {
  char *end = std::to_chars(text, text + 31, value).ptr;
  *end = '\0';
  return static_cast<size_t>(end - text);
}

size_t format_double(double value, char text[32]) { return format(value, text); }
size_t format_integer(int64_t value, char text[32]) { return format(value, text); }
