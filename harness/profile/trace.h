/* A solve's timeline in the Trace Event format, which Perfetto and chrome://tracing open. */
#pragma once

#include <sheaf/sheaf.h>

bool write_trace(const char *path, const char *title, const sheaf_summary *summary,
                 sheaf_error *error);
