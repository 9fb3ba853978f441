/* Large transfers between a device and pageable memory. The driver would stage them on one thread.
 * Here many threads copy them through a ring of pinned stages. */
#pragma once

#include "backend/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Queues a transfer from or to a stage. */
typedef void Send(Backend *backend, void *to, const void *from, size_t bytes);

/* Whether a transfer of this size gains, by the memory that the back end has been asked for. */
bool is_worth_staging(const Backend *backend, size_t bytes);
/* All have ended on return. A delivery goes by a second queue, which `open` makes. */
void staged_delivery(Backend *backend, Send *send, void (*open)(Backend *), Delivery *delivery);
void staged_upload(Backend *backend, Send *send, void *to, const void *from, size_t bytes);
void staged_download(Backend *backend, Send *send, void *to, const void *from, size_t bytes);

#ifdef __cplusplus
}
#endif
