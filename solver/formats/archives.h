/* Ways of packing files that Sheaf neither reads nor writes, known so that a refusal names them. */
#pragma once

#include <stddef.h>

/* By a file's first bytes, or by a path's ending. NULL for anything else. */
const char *archive_in(const char *bytes, size_t size);
const char *archive_named(const char *path);
