/* The keys that a plan may have. */
#pragma once

#include "sweep/words.h"

/* Keys with this prefix go to a peer unchecked, and without the prefix. */
#define PEER_PREFIX "peer."

typedef enum KeyKind {
  KEY_SWEEP,  /* of the whole sweep */
  KEY_RUNNER, /* which program runs a group, and how far */
  KEY_SOLVER,
  KEY_PREPARATION,
  KEY_PEER
} KeyKind;

typedef struct Key {
  char name[64]; /* in lower case, with '_' for '-' */
  KeyKind kind;
  WordStyle style;
} Key;

/* A misspelt name gets a suggestion. */
bool find_key(const char *name, Key *key, sheaf_error *error);
