#include "common/hash.h"

#include "common/memory.h"
#include "common/message.h"

#include <errno.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static EVP_MD_CTX *start_digest(void) {
  EVP_MD_CTX *context = must_have(EVP_MD_CTX_new());
  return must_have(EVP_DigestInit_ex(context, EVP_sha256(), NULL) ? context : NULL);
}

static Sha256 finish_digest(EVP_MD_CTX *context) {
  unsigned char digest[SHA256_DIGEST_LENGTH];
  EVP_DigestFinal_ex(context, digest, NULL);
  EVP_MD_CTX_free(context);
  Sha256 hash;
  for (size_t i = 0; i < sizeof digest; i++) snprintf(hash.hex + 2 * i, 3, "%02x", digest[i]);
  return hash;
}

Sha256 sha256_of_bytes(const void *bytes, size_t size) {
  EVP_MD_CTX *context = start_digest();
  EVP_DigestUpdate(context, bytes, size);
  return finish_digest(context);
}

bool sha256_of_file(const char *path, Sha256 *hash, sheaf_error *error) {
  enum { BLOCK_BYTES = 1 << 18 };
  EVP_MD_CTX *context = start_digest();
  char *block = must_allocate(BLOCK_BYTES, 1);
  FILE *stream = fopen(path, "rbe");
  while (stream && !feof(stream) && !ferror(stream))
    EVP_DigestUpdate(context, block, fread(block, 1, BLOCK_BYTES, stream));
  const bool done = stream && !ferror(stream);
  if (!done) set_error(error, SHEAF_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
  if (stream) fclose(stream);
  free(block);
  *hash = finish_digest(context);
  return done;
}
