/* A comparison's result, for the terminal, a pull request and a CI server. */
#pragma once

#include "compare/gate.h"

#include <stdio.h>

void print_findings(FILE *stream, const Gate *gate, const Pair *pairs);
/* Writes compare.md and junit.xml. */
bool save_findings(const char *folder, const Gate *gate, const Pair *pairs, sheaf_error *error);
