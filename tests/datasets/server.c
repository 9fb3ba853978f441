#include "datasets/server.h"

#include "support/testing.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void send_file(Server *server, int client, Reply reply, size_t offset) {
  const size_t left = server->size - offset;
  if (offset)
    dprintf(client, "HTTP/1.1 206 Partial\r\nContent-Range: bytes %zu-%zu/%zu\r\n", offset,
            server->size - 1, server->size);
  else
    dprintf(client, "HTTP/1.1 200 OK\r\n");
  dprintf(client, "Content-Length: %zu\r\nConnection: close\r\n\r\n", left);
  const size_t first = left < server->piece ? left : server->piece;
  send(client, server->bytes + offset, first, 0);
  char ignored;
  if (reply == STALL) recv(client, &ignored, 1, 0);
  if (reply == STALL || reply == DROP) return;
  if (reply == PAUSE) sem_post(&server->paused), sem_wait(&server->resumed);
  send(client, server->bytes + offset + first, left - first, 0);
}

static void send_page(int client, const char *status) {
  dprintf(client, "HTTP/1.1 %s\r\nConnection: close\r\n\r\n<html>Sorry.</html>\n", status);
}

static void answer(Server *server, int client, Reply reply) {
  char request[2048] = "", *path = server->paths[server->request_count];
  for (size_t length = 0; !strstr(request, "\r\n\r\n"); length++)
    if (length == sizeof request - 1 || recv(client, request + length, 1, 0) != 1) return;
  sscanf(request, "GET %127s", path);
  const char *range = strstr(request, "Range: bytes=");
  const size_t offset = range ? strtoul(strchr(range, '=') + 1, NULL, 10) : 0;
  server->offsets[server->request_count++] = offset;
  if (reply == REDIRECT)
    dprintf(client, "HTTP/1.1 302 Found\r\nLocation: /moved%s\r\nConnection: close\r\n\r\n", path);
  else if (reply == ERROR_PAGE || reply == NOT_FOUND || reply == BUSY)
    send_page(client, reply == BUSY ? "503 Busy" : reply == NOT_FOUND ? "404 Not Found" : "200 OK");
  else if (offset >= server->size)
    send_page(client, "416 Range Not Satisfiable");
  else
    send_file(server, client, reply, reply == IGNORE_RANGE ? 0 : offset);
}

static void *serve(void *argument) {
  Server *server = argument;
  Reply reply = SERVE;
  for (int client; (client = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0;
       close(client)) {
    if (server->request_count == MOST_REQUESTS) continue;
    if (server->replies[server->request_count]) reply = server->replies[server->request_count];
    answer(server, client, reply);
  }
  return NULL;
}

void server_start(Server *server) {
  signal(SIGPIPE, SIG_IGN);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t length = sizeof address;
  server->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  assert_int_equal(bind(server->socket, (struct sockaddr *)&address, length), 0);
  assert_int_equal(listen(server->socket, 4), 0);
  assert_int_equal(getsockname(server->socket, (struct sockaddr *)&address, &length), 0);
  char url[64];
  snprintf(url, sizeof url, "http://127.0.0.1:%d/bal", ntohs(address.sin_port));
  setenv("SHEAF_MIRROR", url, 1);
  setenv("no_proxy", "127.0.0.1", 1);
  sem_init(&server->paused, 0, 0);
  sem_init(&server->resumed, 0, 0);
  assert_int_equal(pthread_create(&server->thread, NULL, serve, server), 0);
}

void server_stop(Server *server) {
  shutdown(server->socket, SHUT_RDWR);
  pthread_join(server->thread, NULL);
  close(server->socket);
}
