/* Reporting a failure to the caller. */
#pragma once

#include <sheaf/sheaf.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fills in `error`, if there is one, and returns `status`. */
__attribute__((format(printf, 3, 4))) sheaf_status fail(sheaf_error *error, sheaf_status status,
                                                        const char *format, ...);

/* Adds to the message of a failure, if there is an `error`. */
void extend_error(sheaf_error *error, const char *text);

/* The failure of a host allocation of `bytes` for `purpose`. */
sheaf_status fail_host_memory(sheaf_error *error, size_t bytes, const char *purpose);

#ifdef __cplusplus
}
#endif

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                  \
  do {                                                                                             \
    const sheaf_status tried_ = (call);                                                            \
    if (tried_ != SHEAF_OK) return tried_;                                                         \
  } while (0)
