/* The two long loops of hash.c again, compiled for AVX2. Only hash.c calls them. */
#pragma once

#include "common/hash.h"

struct hrr_hash hrr_hash_bytes_avx2(const void *data, size_t size);
void hrr_hasher_add_avx2(struct hrr_hasher *hasher, const void *data, size_t size);
