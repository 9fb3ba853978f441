/* Small files of each format, for the tests and as the fuzzers' seeds. */
#pragma once

extern const char SAMPLE_BAL[];
/* Its second camera is unregistered. */
extern const char SAMPLE_BUNDLER[];

/* Cameras, images, points, rigs and frames, spelt as Sheaf writes them apart from the comments. */
enum { MODEL_FILES = 5 };
extern const char *const MODEL_FILE_STEMS[MODEL_FILES], *const SAMPLE_MODEL[MODEL_FILES];
