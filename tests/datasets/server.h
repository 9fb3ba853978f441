/* A loopback HTTP server with one file, which misbehaves as it is told. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>

typedef enum Reply {
  SERVE = 1,
  DROP,         /* closes after `piece` bytes */
  STALL,        /* falls silent after `piece` bytes */
  PAUSE,        /* after `piece` bytes posts `paused`, and goes on at `resumed` */
  IGNORE_RANGE, /* sends the whole file whatever was asked */
  REDIRECT,     /* to the same path under /moved */
  ERROR_PAGE,   /* HTML with status 200 */
  NOT_FOUND,
  BUSY, /* 503 */
} Reply;

enum { MOST_REQUESTS = 16 };

typedef struct Server {
  const char *bytes;
  size_t size, piece;
  Reply replies[MOST_REQUESTS]; /* in turn; the last one is repeated */
  sem_t paused, resumed;

  /* What was asked; read these after server_stop. */
  int request_count;
  char paths[MOST_REQUESTS][128];
  size_t offsets[MOST_REQUESTS];

  int socket;
  pthread_t thread;
} Server;

/* Also points $SHEAF_MIRROR at the server. */
void server_start(Server *server);
void server_stop(Server *server);
