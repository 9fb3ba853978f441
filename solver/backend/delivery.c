/* Deliveries: uploads beside an errand of the calling thread, and that errand's chores. */
#include "backend/upload.h"

#include <omp.h>
#include <sched.h>
#include <sys/param.h>

/* What comes last is released last, and so lies farthest out. */
static void allocate_parcels(Backend *backend, Parcel *parcels) {
  for (int i = MOST_PARCELS - 1; i >= 0; i--)
    if (!parcels[i].to && parcels[i].bytes)
      parcels[i].to = backend_allocate_apart(backend, sent_bytes(&parcels[i]));
}

void backend_deliver(Backend *backend, Delivery *delivery) {
  if (!backend_failed(backend) && backend->operations->deliver &&
      backend->operations->deliver(backend, delivery))
    return;
  backend_equip(backend);
  allocate_parcels(backend, delivery->parcels);
  for (const Parcel *parcel = delivery->parcels; parcel < delivery->parcels + MOST_PARCELS;
       parcel++)
    backend_upload(backend, parcel->to, parcel->from, parcel->bytes);
  delivery->errand(delivery->context);
}

static void share_failure(Backend *backend, const Backend *other) {
  if (!backend_failed(backend)) backend->failure = other->failure;
}

void backend_await_parcel(Backend *backend, const Parcel *parcel) {
  Upload *upload = backend->upload;
  if (!upload) return;
  const size_t end = upload->first_chunks[parcel - upload->parcels + 1];
  while (upload->arrived < end)
    if (!fill_piece(upload, end)) sched_yield();
  if (upload->has_failed) share_failure(backend, upload->sender);
}

static void take_chore(Upload *upload) {
  Chore *chore = upload->chore ? atomic_exchange(&upload->chore, NULL) : NULL;
  if (!chore) return;
  chore(upload->chore_context);
  upload->has_chore = false;
}

/* With many views and few observations, the pieces may all be gone before a chore comes. */
static void stand_by(Upload *upload) {
  for (; !upload->errand_is_over; sched_yield()) take_chore(upload);
}

void backend_hand_off(Backend *backend, Chore *chore, void *context) {
  if (backend_failed(backend)) return;
  Upload *upload = backend->upload;
  if (upload) {
    backend_await_chores(backend);
    upload->has_chore = true;
    upload->chore_context = context;
    upload->chore = chore;
  } else {
    chore(context);
  }
}

void backend_await_chores(const Backend *backend) {
  if (!backend->upload) return;
  take_chore(backend->upload);
  while (backend->upload->has_chore) sched_yield();
}

/* Any number of threads share the jobs that come before filling, and all wait for their end. The
 * first touch of a huge page is slow, so each is a job. */
static void get_ready(Upload *upload) {
  const int pages = (int)howmany(STAGES * upload->owner->stage_bytes, HUGE_PAGE);
  const int jobs = pages + MOST_PARCELS;
  for (int job = upload->jobs_taken++; job < jobs; job = upload->jobs_taken++) {
    if (job < pages)
      upload->owner->stages[(size_t)job * HUGE_PAGE] = 0;
    else if (!upload->parcels[job - pages].to)
      choose_packer(&upload->parcels[job - pages]);
    if (++upload->jobs_done < jobs) continue;
    number_chunks(upload);
    upload->is_numbered = true;
  }
  while (!upload->is_numbered) sched_yield();
}

/* Pinning comes last: it is twice as quick once the other threads have touched the pages. */
static void prepare_device(Backend *backend, Upload *upload, void (*open)(Backend *)) {
  backend_equip(backend);
  open(upload->sender); /* not on the sender's thread, where it takes thrice as long */
  get_ready(upload);
  allocate_parcels(backend, upload->parcels);
  pin_stages(backend);
  backend_finish(backend); /* queued work may use memory that has since gone to a parcel */
  share_failure(upload->sender, backend);
  backend->upload = upload;
}

static void fill_every_stage(Upload *upload) {
  get_ready(upload);
  while (fill_piece(upload, MIN(all_chunks(upload), STAGES))) continue;
}

void staged_delivery(Backend *backend, Send *send, void (*open)(Backend *), Delivery *delivery) {
  make_stages(backend);
  if (backend_failed(backend)) {
    delivery->errand(delivery->context);
    return;
  }
  Backend courier = {.device = backend->device, .required_bytes = backend->required_bytes};
  Backend newcomer = {.operations = backend->operations, .device = backend->device};
  Upload upload = {.owner = backend, .sender = &courier, .parcels = delivery->parcels};
#pragma omp parallel num_threads(copying_threads(backend))
  {
    const int thread = omp_get_thread_num();
    const bool sends = thread == (omp_get_num_threads() > 1);
    if (sends) backend_activate(&newcomer); /* a thread's first call to the driver is slow */
    if (thread == 0)
      prepare_device(backend, &upload, open);
    else
      fill_every_stage(&upload);
#pragma omp barrier
    if (sends) {
      backend_activate(&courier);
      send_chunks(&upload, send);
    }
    if (thread == 0) {
      delivery->errand(delivery->context);
      backend_await_chores(backend);
      upload.errand_is_over = true;
    }
    while (fill_piece(&upload, all_chunks(&upload))) take_chore(&upload);
    if (thread == omp_get_num_threads() - 1) stand_by(&upload);
  }
  backend->upload = NULL;
  backend_close(&courier);
  share_failure(backend, &courier);
}
