#include "sweep/plan_keys.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/suggestion.h"
#include "datasets/preparation.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const Key OWN_KEYS[] = {
    {"format", KEY_SWEEP, WORDS_INTEGERS},  {"problems", KEY_SWEEP, WORDS_LIST},
    {"repeats", KEY_SWEEP, WORDS_INTEGERS}, {"warmup", KEY_SWEEP, WORDS_TEXT},
    {"timeout", KEY_SWEEP, WORDS_NUMBERS},  {"title", KEY_SWEEP, WORDS_TEXT},
    {"baseline", KEY_SWEEP, WORDS_TEXT},    {"published", KEY_SWEEP, WORDS_TEXT},
    {"solver", KEY_RUNNER, WORDS_LIST},     {"program", KEY_RUNNER, WORDS_TEXT},
    {"command", KEY_RUNNER, WORDS_COMMAND}, {"target_gap", KEY_RUNNER, WORDS_NUMBERS},
};

static bool find_option(const sheaf_option_info *option_at(size_t), KeyKind kind, Key *key,
                        Suggestion *suggestion) {
  const sheaf_option_info *option;
  for (size_t i = 0; (option = option_at(i)); i++) {
    suggestion_offer(suggestion, option->name);
    if (strcmp(option->name, key->name) != 0) continue;
    key->kind = kind;
    key->style = option->type == SHEAF_OPTION_SET       ? WORDS_SETS
                 : option->type == SHEAF_OPTION_INTEGER ? WORDS_INTEGERS
                 : option->type == SHEAF_OPTION_NUMBER  ? WORDS_NUMBERS
                                                        : WORDS_LIST;
    return true;
  }
  return false;
}

static bool is_peer_key(const char *name) {
  if (!text_starts_with(name, PEER_PREFIX)) return false;
  name += strlen(PEER_PREFIX);
  return *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

bool find_key(const char *name, Key *key, sheaf_error *error) {
  *key = (Key){.kind = KEY_PEER, .style = WORDS_LIST};
  if (snprintf(key->name, sizeof key->name, "%s", name) >= (int)sizeof key->name)
    return set_error(error, SHEAF_BAD_INPUT, "a key may have %zu letters", sizeof key->name - 1);
  for (char *letter = key->name; *letter; letter++)
    *letter = *letter == '-' ? '_' : (char)tolower((unsigned char)*letter);
  if (is_peer_key(key->name)) return true;
  Suggestion suggestion = {.word = key->name};
  for (const Key *own = OWN_KEYS; own < OWN_KEYS + COUNT_OF(OWN_KEYS); own++) {
    suggestion_offer(&suggestion, own->name);
    if (strcmp(own->name, key->name) != 0) continue;
    *key = *own;
    return true;
  }
  if (find_option(sheaf_option_at, KEY_SOLVER, key, &suggestion) ||
      find_option(preparation_option_at, KEY_PREPARATION, key, &suggestion))
    return true;
  if (suggestion.nearest)
    return set_error(error, SHEAF_BAD_INPUT, "unknown key '%s'; did you mean '%s'?", name,
                     suggestion.nearest);
  return set_error(error, SHEAF_BAD_INPUT,
                   "unknown key '%s'; 'sheaf solve --help' lists the options, and a peer's own "
                   "are written " PEER_PREFIX "NAME",
                   name);
}
