#include "support/number_text.h"

#include <charconv>

bool parse_double(const char *begin, const char *end, double *value) {
  if (end - begin > 1 && begin[0] == '+' && begin[1] != '-') begin++;
  const auto result = std::from_chars(begin, end, *value);
  return result.ec == std::errc() && result.ptr == end;
}

size_t format_double(double value, char text[32]) {
  char *end = std::to_chars(text, text + 31, value).ptr;
  *end = '\0';
  return static_cast<size_t>(end - text);
}
