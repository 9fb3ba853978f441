/* Messages to the user, on standard error. */
#pragma once

#include <sheaf/sheaf.h>

/* Prints "sheaf: " and one line. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* Prints a library error and returns the exit status that it calls for. */
int report_error(const sheaf_error *error);
