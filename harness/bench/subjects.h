/* What sheaf-bench times, on one problem. */
#pragma once

#include <sheaf/sheaf.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Bench Bench;

typedef struct Measurement {
  double seconds; /* on the back end's own clock */
  double bytes;   /* the least that must move */
  double flops;   /* of the arithmetic peak alone */
} Measurement;

/* NULL after a failure. */
Bench *bench_open(const char *input, const sheaf_options *options, sheaf_error *error);
void bench_close(Bench *bench);
int64_t bench_observations(const Bench *bench);
/* The options with `auto` resolved. */
const sheaf_options *bench_options(const Bench *bench);

/* The subjects in turn; NULL past the last. */
const char *subject_name(size_t subject);
/* Runs it once. */
sheaf_status measure_subject(Bench *bench, size_t subject, Measurement *out, sheaf_error *error);

#ifdef __cplusplus
}
#endif
