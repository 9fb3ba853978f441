/* Ctrl-C, SIGTERM and SIGHUP as a request to stop at the next iteration. */
#pragma once

#include <stdbool.h>

/* From now on the first such signal only sets a flag. Another, a second or more later, kills. */
void catch_interruptions(void);
bool was_interrupted(void);
