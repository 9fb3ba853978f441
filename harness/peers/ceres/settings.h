/* The driver's options: text by name, with the names and spelling rules of Sheaf's own. */
#pragma once

#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>

/* A mistake on the command line. */
struct BadUsage : std::runtime_error {
  using std::runtime_error::runtime_error;
};
/* A request that this build of Ceres cannot meet. */
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class SettingType { Text, Boolean, Integer, Number };

struct Setting {
  SettingType type;
  std::string value;
};

struct Settings {
  std::string input, log, output;
  std::string refusal; /* why a value cannot be met, kept until the log can say so */
  bool help = false;
  std::map<std::string, Setting> values; /* every option, checked, with `auto` resolved */

  Settings(int argc, char **argv);
  const std::string &text(const char *name) const { return values.at(name).value; }
  bool flag(const char *name) const { return text(name) == "true"; }
  double number(const char *name) const { return std::stod(text(name)); }
  int integer(const char *name) const { return static_cast<int>(number(name)); }
  /* Whether `constant` lists this group. */
  bool holds(const std::string &group) const;
};

void print_usage(FILE *stream);
