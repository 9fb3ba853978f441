/* OpenSSL's older functions allocate nothing. Its EVP ones start a registry that crashes if memory
 * runs out, or if the program ends while another thread hashes. */
#define OPENSSL_API_COMPAT 10101

#include "common/hash.h"

#include "common/memory.h"
#include "common/message.h"

#include <errno.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Sha256 finish_digest(SHA256_CTX *context) {
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256_Final(digest, context);
  Sha256 hash;
  for (size_t i = 0; i < sizeof digest; i++) snprintf(hash.hex + 2 * i, 3, "%02x", digest[i]);
  return hash;
}

Sha256 sha256_of_bytes(const void *bytes, size_t size) {
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes, size);
  return finish_digest(&context);
}

bool sha256_of_file(const char *path, Sha256 *hash, sheaf_error *error) {
  enum { BLOCK_BYTES = 1 << 18 };
  SHA256_CTX context;
  SHA256_Init(&context);
  char *block = must_allocate(BLOCK_BYTES, 1);
  FILE *stream = fopen(path, "rbe");
  while (stream && !feof(stream) && !ferror(stream))
    SHA256_Update(&context, block, fread(block, 1, BLOCK_BYTES, stream));
  const bool done = stream && !ferror(stream);
  if (!done) set_error(error, SHEAF_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
  if (stream) fclose(stream);
  free(block);
  *hash = finish_digest(&context);
  return done;
}
