/* Messages to the user, on standard error. */
#pragma once

#include <sheaf/sheaf.h>

/* Prints "sheaf: " and one line. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* Prints a library error and returns the exit status that it calls for. */
int report_error(const sheaf_error *error);

/* The harness passes its own errors as the library does. Fills `error`, which may be NULL, and
 * returns false. SHEAF_BAD_INPUT and SHEAF_BAD_OPTION lead to exit status 2, SHEAF_WRITE_FAILED
 * (a download's failure too) to 1. */
__attribute__((format(printf, 3, 4))) bool set_error(sheaf_error *error, sheaf_status status,
                                                     const char *format, ...);

/* Puts "PLACE: " before the message and returns false. */
bool locate_error(sheaf_error *error, const char *place);
