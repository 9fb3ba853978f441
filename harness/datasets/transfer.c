#include "datasets/transfer.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double DEFAULT_STALL_SECONDS = 30;
/* Between two reports, on a terminal and in a log. */
static const double BAR_SECONDS = 0.1, LINE_SECONDS = 10;

typedef struct Transfer {
  const char *label;
  FILE *stream;
  curl_off_t resumed_from, received;
  double stall_seconds, started, last_arrival, last_report;
  bool terminal;
  long http_status;
  char cause[CURL_ERROR_SIZE];
} Transfer;

static void report_progress(const Transfer *transfer, curl_off_t expected) {
  static const char BAR[] = "##############################";
  const int width = sizeof BAR - 1;
  const double done = (double)(transfer->resumed_from + transfer->received);
  const double total = (double)(transfer->resumed_from + expected);
  const double rate = (double)transfer->received / (transfer->last_report - transfer->started);
  fprintf(stderr, "%s%s ", transfer->terminal ? "\r\033[K" : "", transfer->label);
  if (expected > 0)
    fprintf(stderr, "[%-*.*s] %s of ", width, (int)(width * done / total), BAR,
            bytes_text(done).text);
  fprintf(stderr, "%s, %s/s%s", bytes_text(expected > 0 ? total : done).text, bytes_text(rate).text,
          transfer->terminal ? "" : "\n");
}

/* libcurl calls this at least once a second. Anything but 0 ends the transfer. */
static int watch_progress(void *user, curl_off_t expected, curl_off_t received, curl_off_t to_send,
                          curl_off_t sent) {
  (void)to_send, (void)sent;
  Transfer *transfer = user;
  const double now = monotonic_seconds();
  if (received != transfer->received) transfer->last_arrival = now;
  transfer->received = received;
  if (now - transfer->last_report >= (transfer->terminal ? BAR_SECONDS : LINE_SECONDS)) {
    transfer->last_report = now;
    report_progress(transfer, expected);
  }
  return now - transfer->last_arrival > transfer->stall_seconds;
}

static CURLcode perform(Transfer *transfer, const char *url) {
  CURL *curl = must_have(curl_easy_init());
  char *agent = text_format("sheaf/%s", sheaf_version());
  curl_easy_setopt(curl, CURLOPT_URL, url);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, agent);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer->stream);
  curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, transfer->resumed_from);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch_progress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->cause);
  transfer->started = transfer->last_arrival = transfer->last_report = monotonic_seconds();
  const CURLcode code = curl_easy_perform(curl);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer->http_status);
  curl_easy_cleanup(curl);
  free(agent);
  if (transfer->terminal) fputs("\r\033[K", stderr);
  return code;
}

static bool cannot_resume(const Transfer *transfer, CURLcode code) {
  return transfer->resumed_from > 0 &&
         (code == CURLE_RANGE_ERROR || code == CURLE_BAD_DOWNLOAD_RESUME ||
          (code != CURLE_OK && transfer->http_status == 416));
}

/* A missing file, a bad address and a machine that is offline stay as they are. */
static bool may_pass(CURLcode code, long http_status) {
  switch (code) {
  case CURLE_HTTP_RETURNED_ERROR:
    return http_status >= 500 || http_status == 408 || http_status == 429;
  case CURLE_ABORTED_BY_CALLBACK:
  case CURLE_COULDNT_CONNECT:
  case CURLE_GOT_NOTHING:
  case CURLE_HTTP2:
  case CURLE_HTTP2_STREAM:
  case CURLE_OPERATION_TIMEDOUT:
  case CURLE_PARTIAL_FILE:
  case CURLE_RECV_ERROR:
  case CURLE_SEND_ERROR:
  case CURLE_SSL_CONNECT_ERROR: return true;
  default: return false;
  }
}

static double stall_seconds(void) {
  const char *text = getenv("SHEAF_STALL_SECONDS");
  double seconds = 0;
  return text && text_to_number(text, &seconds) && seconds > 0 ? seconds : DEFAULT_STALL_SECONDS;
}

TransferOutcome transfer_file(const char *url, const char *path, const char *label,
                              sheaf_error *error) {
  Transfer transfer = {.label = label,
                       .resumed_from = file_size(path),
                       .stream = fopen(path, "abe"),
                       .stall_seconds = stall_seconds(),
                       .terminal = isatty(STDERR_FILENO)};
  CURLcode code = transfer.stream ? perform(&transfer, url) : CURLE_WRITE_ERROR;
  if (cannot_resume(&transfer, code) && ftruncate(fileno(transfer.stream), 0) == 0) {
    transfer.resumed_from = 0;
    code = perform(&transfer, url);
  }
  const bool written = transfer.stream && fflush(transfer.stream) == 0 &&
                       fsync(fileno(transfer.stream)) == 0 && code != CURLE_WRITE_ERROR;
  if (!written)
    set_error(error, SHEAF_WRITE_FAILED, "cannot write %s: %s", path, strerror(errno));
  else if (code == CURLE_ABORTED_BY_CALLBACK)
    set_error(error, SHEAF_WRITE_FAILED, "nothing arrived for %g s", transfer.stall_seconds);
  else if (code != CURLE_OK)
    set_error(error, SHEAF_WRITE_FAILED, "%s",
              *transfer.cause ? transfer.cause : curl_easy_strerror(code));
  if (transfer.stream) fclose(transfer.stream);
  if (written && code == CURLE_OK) return TRANSFER_COMPLETE;
  return written && may_pass(code, transfer.http_status) ? TRANSFER_BROKE_OFF : TRANSFER_REFUSED;
}
