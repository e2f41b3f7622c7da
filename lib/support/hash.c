#include "support/hash.h"

#include "support/io/cursor.h"

#include <md5.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}

uint64_t hash_md5(const void *bytes, size_t size) {
    MD5_CTX md5;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&md5);
    MD5Update(&md5, bytes, size);
    MD5Final(digest, &md5);
    struct cursor cursor = cursor_over(digest, sizeof(digest));
    return cursor_u64(&cursor);
}
