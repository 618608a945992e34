/* The two long loops of xxHash again, compiled for AVX2. Only hash.c calls them. */
#pragma once

#define XXH_INLINE_ALL
/* Long input is seldom in the cache, and from memory this is a fifth faster than the default. */
#define XXH_PREFETCH_DIST 2048
#include <xxhash.h>

XXH128_hash_t hrr_hash_bytes_avx2(const void *data, size_t size);
void hrr_hasher_add_avx2(XXH3_state_t *state, const void *data, size_t size);
