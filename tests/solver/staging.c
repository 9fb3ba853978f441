/* Large transfers through the pinned stages. */
#include "backend/staging.h"
#include "backend/cpu/cpu.h"
#include "backend/stages.h"
#include "minimizer/solver.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct Transfer {
  void *to;
  const void *from;
  size_t bytes;
} Transfer;

/* A device that makes each transfer as late as it may: when a fence after it is awaited. */
static struct {
  BackendOperations operations;
  Transfer queue[256];
  size_t queued, done, queued_at[EVENT_SLOTS];
  size_t fails_at; /* that many transfers; 0 for never */
} late;

static void send_late(Backend *backend, void *to, const void *from, size_t bytes) {
  late.queue[late.queued++ % 256] = (Transfer){to, from, bytes};
  if (late.queued == late.fails_at) backend_fail(backend, SHEAF_DEVICE_ERROR, "a planted failure");
}

static void mark_late(Backend *backend, int slot) {
  (void)backend;
  late.queued_at[slot] = late.queued;
}

static void wait_late(Backend *backend, int slot) {
  (void)backend;
  for (; late.done < late.queued_at[slot]; late.done++) {
    const Transfer transfer = late.queue[late.done % 256];
    memcpy(transfer.to, transfer.from, transfer.bytes);
  }
}

static void make_late(const Backend *backend) {
  memset(&late, 0, sizeof late);
  late.operations = *backend->operations;
  late.operations.mark = mark_late;
  late.operations.wait = wait_late;
}

static void become_late(Backend *backend) {
  make_late(backend);
  backend->operations = &late.operations;
}

/* A GPU stages by itself. On the CPU the stages are tested with a late device. */
static void check_staging(int threads) {
  enum { MOST = 9 << 20 };
  sheaf_problem *problem = make_scene((SceneRecipe){.poses = 3, .points = 5});
  sheaf_solver *solver = make_solver(problem, "num_threads=%d", threads);
  Backend *backend = &solver->engine.backend;
  backend_require(backend, 2e7);
  if (!backend_is_device(backend)) become_late(backend);
  unsigned char *sent = backend_host(backend, MOST + 1, 1);
  unsigned char *returned = backend_host(backend, MOST + 2, 1);
  void *there = backend_allocate(backend, MOST, 1);
  uint64_t random = 1;
  for (int stages = 7; stages > 0; stages--) {
    const size_t bytes = stages == 7 ? MOST : stages * backend->stage_bytes + stages % 3 - 1;
    for (size_t i = 0; i <= bytes; i++) sent[i] = (unsigned char)(256 * test_uniform(&random));
    returned[bytes + 1] = 77;
    if (backend_is_device(backend)) {
      backend_upload(backend, there, sent + 1, bytes);
      backend_download(backend, returned + 1, there, bytes);
    } else {
      staged_upload(backend, send_late, there, sent + 1, bytes);
      staged_download(backend, send_late, returned + 1, there, bytes);
    }
    assert_non_null(backend->stages);
    assert_memory_equal(returned + 1, sent + 1, bytes);
    assert_int_equal(returned[bytes + 1], 77);
  }
  assert_false(backend_failed(backend));
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void staged_transfers_keep_every_byte(void **state) {
  (void)state;
  for (int threads = 1; threads < 6; threads *= 2) check_staging(threads);
}

static void open_late(Backend *backend) {
  cpu_open(backend);
  backend->operations = &late.operations;
}

typedef struct Receiver {
  Backend *backend;
  const Delivery *delivery;
  int calls, whole_parcels, chores, chores_awaited;
} Receiver;

static void do_slow_chore(void *context) {
  nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
  ((Receiver *)context)->chores++;
}

/* Reads each parcel as soon as it may, while the later ones are on their way. */
static void receive(void *context) {
  Receiver *self = context;
  self->calls++;
  for (int i = 0; i < 2; i++) backend_hand_off(self->backend, do_slow_chore, self);
  backend_await_chores(self->backend);
  self->chores_awaited = self->chores;
  backend_hand_off(self->backend, do_slow_chore, self); /* which it does not wait for */
  for (int i = 0; i < MOST_PARCELS; i++) {
    const Parcel parcel = self->delivery->parcels[i];
    void *seen = malloc(parcel.bytes + 1);
    backend_await_parcel(self->backend, &self->delivery->parcels[i]);
    backend_download(self->backend, seen, parcel.to, parcel.bytes);
    self->whole_parcels +=
        !backend_failed(self->backend) && !memcmp(seen, parcel.from, parcel.bytes);
    free(seen);
  }
}

/* Returns the parcels that the errand found whole. */
static int deliver(Backend *backend, const size_t sizes[MOST_PARCELS]) {
  Delivery delivery = {.errand = receive};
  Receiver receiver = {.backend = backend, .delivery = &delivery};
  delivery.context = &receiver;
  uint64_t random = 1;
  for (int i = 0; i < MOST_PARCELS; i++) {
    unsigned char *sent = backend_host(backend, (int64_t)sizes[i], 1);
    for (size_t at = 0; at < sizes[i]; at++)
      sent[at] = (unsigned char)(256 * test_uniform(&random));
    delivery.parcels[i] = (Parcel){.from = sent, .bytes = sizes[i]};
    if (i % 2 || !sizes[i]) delivery.parcels[i].to = backend_zeros(backend, (int64_t)sizes[i], 1);
  }
  if (backend_is_device(backend))
    backend_deliver(backend, &delivery);
  else
    staged_delivery(backend, send_late, open_late, &delivery);
  assert_int_equal(receiver.calls, 1);
  assert_int_equal(receiver.chores_awaited, 2);
  assert_int_equal(receiver.chores, 3);
  assert_non_null(backend->stages);
  return receiver.whole_parcels;
}

static void an_errand_finds_each_parcel_whole(void **state) {
  (void)state;
  enum { STAGE = 31 << 14 };
  static const size_t SIZES[][MOST_PARCELS] = {
      {1, 0, (4 << 20) + 1, STAGE}, {STAGE + 1, 5L * STAGE - 1, 3, 0}, {0, 9L * STAGE, 0, 20000}};
  sheaf_problem *problem = make_scene((SceneRecipe){.poses = 3, .points = 5});
  for (int threads = 1; threads < 9; threads++) {
    sheaf_solver *solver = make_solver(problem, "num_threads=%d", threads);
    Backend *backend = &solver->engine.backend;
    backend_require(backend, 2e7);
    make_late(backend);
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++)
      assert_int_equal(deliver(backend, SIZES[i]), MOST_PARCELS);
    assert_int_equal(backend->stage_bytes, STAGE);
    sheaf_solver_free(solver);
  }
  sheaf_problem_free(problem);
}

typedef struct Unpacker {
  Backend *backend;
  Delivery delivery;
  Received received;
} Unpacker;

static void receive_packed(void *context) {
  Unpacker *self = context;
  self->received = receive_parcel(self->backend, self->delivery.parcels);
}

enum { PIECES = 157, MOST_PIECES = 600 };

/* Only a GPU packs by itself, so this parcel is made by hand. With a `to` it is not sampled. */
static Received deliver_to(Backend *backend, void *to, const void *from, size_t bytes,
                           const Packer *packer) {
  const Parcel parcel = {to, from, bytes, packer,
                         backend_host(backend, MOST_PIECES, sizeof(int32_t))};
  Unpacker unpacker = {.backend = backend, .delivery = {{parcel}, receive_packed, &unpacker}};
  staged_delivery(backend, send_late, open_late, &unpacker.delivery);
  return unpacker.received;
}

static Received deliver_packed(Backend *backend, const void *from, size_t bytes,
                               const Packer *packer) {
  return deliver_to(backend, backend_zeros(backend, PIECES, PACKED_PIECE), from, bytes, packer);
}

/* The last piece is a short misfit. */
static void a_packed_parcel_arrives_with_its_misfits(void **state) {
  (void)state;
  enum { INDICES = PIECES * INDICES_A_PIECE - 5, NUMBERS = PIECES * NUMBERS_A_PIECE - 5 };
  if (!index_packer()) skip();
  for (int threads = 1; threads < 6; threads++) {
    Backend backend;
    backend_open(&backend, -1, 0, threads);
    make_late(&backend);
    int32_t *indices = backend_host(&backend, INDICES, sizeof *indices);
    for (int32_t i = 0; i < INDICES; i++)
      indices[i] = i / INDICES_A_PIECE % 13 < threads ? 9 * i : i;
    Received got =
        deliver_packed(&backend, indices, INDICES * sizeof *indices, index_packer()->fallback);
    assert_int_equal(got.forms[PIECES - 1], ~(12 * threads));
    for (int32_t i = 0; i < INDICES; i++) assert_int_equal(received_index(got, i), indices[i]);

    double *numbers = backend_host(&backend, NUMBERS, sizeof *numbers);
    for (int32_t i = 0; i < NUMBERS; i++)
      numbers[i] = i / (i / NUMBERS_A_PIECE % 13 < threads ? 3.0 : 10.0);
    got = deliver_packed(&backend, numbers, NUMBERS * sizeof *numbers, number_packer());
    assert_int_equal(got.forms[PIECES - 1], ~(12 * threads));
    for (int32_t i = 0; i < NUMBERS; i++) assert_true(received_number(got, i) == numbers[i]);

    late.fails_at = late.queued + threads;
    assert_null(
        deliver_packed(&backend, numbers, NUMBERS * sizeof *numbers, number_packer()).forms);
    assert_string_equal(backend.failure.message, "a planted failure");
    backend_close(&backend);
  }
}

/* They rise by `step` after every third, but for a leap in two pieces that are no samples. */
static void check_choice(int threads, int step, bool is_packed, bool is_in_flights) {
  enum { COUNT = MOST_PIECES * INDICES_A_PIECE - 45 };
  Backend backend;
  backend_open_for(&backend, -1, 0, threads, 0);
  make_late(&backend);
  int32_t *indices = backend_host(&backend, COUNT, sizeof *indices);
  for (int32_t i = 0; i < COUNT; i++) indices[i] = i / 3 * step;
  indices[9 * INDICES_A_PIECE + 1] = indices[COUNT - 1] = 1 << 30;
  const Received got = deliver_to(&backend, NULL, indices, COUNT * sizeof *indices, index_packer());
  assert_non_null(backend.ticket);
  assert_int_equal(got.forms != NULL, is_packed);
  assert_int_equal(got.is_in_flights, is_in_flights);
  if (is_packed) assert_int_equal(got.forms[MOST_PIECES - 1], ~1);
  int32_t wrong = 0;
  for (int32_t i = 0; i < COUNT; i++) wrong += received_index(got, i) != indices[i];
  assert_int_equal(wrong, 0);
  backend_close(&backend);
}

static void a_delivery_chooses_the_tightest_packer_that_fits(void **state) {
  (void)state;
  if (!index_packer()) skip();
  for (int threads = 1; threads < 7; threads++) {
    check_choice(threads, 1, true, true);
    check_choice(threads, 2, true, false);
    check_choice(threads, 30, false, false);
  }
}

static void *find_no_room(Backend *backend, size_t bytes) {
  (void)backend, (void)bytes;
  return NULL;
}

static void a_delivery_without_room_sends_nothing(void **state) {
  (void)state;
  enum { BYTES = 4 << 20 };
  for (int threads = 1; threads < 6; threads++) {
    Backend backend;
    backend_open(&backend, -1, 0, threads);
    become_late(&backend);
    late.operations.allocate = find_no_room;
    assert_null(deliver_to(&backend, NULL, backend_host(&backend, BYTES, 1), BYTES, NULL).data);
    assert_int_equal(backend.failure.status, SHEAF_OUT_OF_MEMORY);
    assert_int_equal(late.queued, 0);
    backend_close(&backend);
  }
}

enum { MARKED = 0x5a };

static struct {
  int calls;
  size_t bytes, queued_before;
  bool were_filled;
} pinning;

/* Gives the other threads ample time to reach the last stage. */
static bool pin_slowly(Backend *backend, void *pages, size_t bytes) {
  const volatile char *last = (char *)pages + STAGES * backend->stage_bytes - 1;
  for (int i = 0; i < 10000 && omp_get_num_threads() > 1 && *last != MARKED; i++)
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  pinning.were_filled = omp_get_num_threads() == 1 || *last == MARKED;
  pinning.calls++, pinning.bytes = bytes, pinning.queued_before = late.queued;
  return true;
}

static void the_stages_are_filled_then_pinned_once_then_sent(void **state) {
  (void)state;
  enum { BYTES = 2 << 20 };
  for (int threads = 1; threads < 5; threads++) {
    Backend backend;
    backend_open(&backend, -1, 0, threads);
    become_late(&backend);
    late.operations.pin = pin_slowly;
    pinning.calls = 0;
    make_stages(&backend);
    memset(backend.stages, 0, STAGES * backend.stage_bytes);
    char *from = memset(backend_host(&backend, BYTES, 1), MARKED, BYTES);
    for (int i = 0; i < 2; i++)
      assert_memory_equal(deliver_to(&backend, NULL, from, BYTES, NULL).data, from, BYTES);
    assert_true(pinning.were_filled);
    assert_int_equal(pinning.calls, 1);
    assert_int_equal(pinning.queued_before, 0);
    assert_in_range((char *)backend_mailbox(&backend, 100) - backend.stages,
                    STAGES * backend.stage_bytes, pinning.bytes - 100);
    backend_close(&backend);
  }
}

static void an_errand_is_run_after_an_earlier_failure(void **state) {
  (void)state;
  Backend backend;
  backend_open(&backend, -1, 0, 2);
  backend_fail(&backend, SHEAF_DEVICE_ERROR, "a planted failure");
  Delivery delivery = {.errand = receive};
  Receiver receiver = {.backend = &backend, .delivery = &delivery};
  delivery.context = &receiver;
  staged_delivery(&backend, send_late, open_late, &delivery);
  assert_int_equal(receiver.calls, 1);
  backend_close(&backend);
}

typedef struct Idler {
  Backend *backend;
  int threads;
  atomic_int chore_thread;
} Idler;

static void note_thread(void *context) { ((Idler *)context)->chore_thread = omp_get_thread_num(); }

/* Hands off a chore when all else is done, and gives the other threads ample time to take it. */
static void hand_off_late(void *context) {
  Idler *self = context;
  self->threads = omp_get_num_threads();
  backend_hand_off(self->backend, note_thread, self);
  for (int i = 0; i < 10000 && self->threads > 1 && !self->chore_thread; i++)
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void another_thread_does_a_late_chore(void **state) {
  (void)state;
  for (int threads = 2; threads < 6; threads++) {
    Backend backend;
    backend_open(&backend, -1, 0, threads);
    make_late(&backend);
    Idler idler = {.backend = &backend};
    staged_delivery(&backend, send_late, open_late,
                    &(Delivery){.errand = hand_off_late, .context = &idler});
    assert_true((idler.chore_thread > 0) == (idler.threads > 1));
    backend_close(&backend);
  }
}

static void an_errand_learns_of_a_lost_parcel(void **state) {
  (void)state;
  for (int threads = 1; threads < 6; threads++) {
    Backend backend;
    backend_open(&backend, -1, 0, threads);
    make_late(&backend);
    late.fails_at = 7;
    assert_in_range(deliver(&backend, (size_t[MOST_PARCELS]){100, 4 << 20, 100, 100}), 0, 1);
    assert_int_equal(backend.failure.status, SHEAF_DEVICE_ERROR);
    assert_string_equal(backend.failure.message, "a planted failure");
    backend_close(&backend);
  }
}

static void outside_a_delivery_a_chore_is_done_at_once(void **state) {
  (void)state;
  Backend backend;
  backend_open(&backend, -1, 0, 2);
  Receiver receiver = {0};
  backend_hand_off(&backend, do_slow_chore, &receiver);
  assert_int_equal(receiver.chores, 1);
  backend_close(&backend);
}

static void a_failure_ends_a_transfer(void **state) {
  (void)state;
  enum { BYTES = 4 << 20 };
  for (int threads = 1; threads < 6; threads *= 2)
    for (int is_upload = 0; is_upload < 2; is_upload++) {
      Backend backend;
      backend_open(&backend, -1, 0, threads);
      become_late(&backend);
      late.fails_at = 7;
      void *to = backend_host(&backend, BYTES, 1), *from = backend_host(&backend, BYTES, 1);
      (is_upload ? staged_upload : staged_download)(&backend, send_late, to, from, BYTES);
      assert_int_equal(backend.failure.status, SHEAF_DEVICE_ERROR);
      assert_int_equal(late.queued, late.fails_at);
      backend_close(&backend);
    }
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(staged_transfers_keep_every_byte),
      cmocka_unit_test(an_errand_finds_each_parcel_whole),
      cmocka_unit_test(a_packed_parcel_arrives_with_its_misfits),
      cmocka_unit_test(a_delivery_chooses_the_tightest_packer_that_fits),
      cmocka_unit_test(a_delivery_without_room_sends_nothing),
      cmocka_unit_test(the_stages_are_filled_then_pinned_once_then_sent),
      cmocka_unit_test(an_errand_is_run_after_an_earlier_failure),
      cmocka_unit_test(another_thread_does_a_late_chore),
      cmocka_unit_test(an_errand_learns_of_a_lost_parcel),
      cmocka_unit_test(outside_a_delivery_a_chore_is_done_at_once),
      cmocka_unit_test(a_failure_ends_a_transfer)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
