/* XXH3-128 with no seed: the name of a piece of content. Nothing here allocates. */
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hrr_hash {
    uint64_t low;
    uint64_t high;
};

/* 32 hexadecimal digits, as `xxh128sum` prints them. */
struct hrr_hash_text {
    char text[33];
};

/* Hashes bytes that come in pieces. Keep it on the stack: malloc does not align it. */
struct hrr_hasher {
    alignas(64) uint8_t state[576];
};

struct hrr_hash hrr_hash_bytes(const void *data, size_t size);

void hrr_hasher_start(struct hrr_hasher *hasher);
void hrr_hasher_add(struct hrr_hasher *hasher, const void *data, size_t size);
struct hrr_hash hrr_hasher_finish(const struct hrr_hasher *hasher);

struct hrr_hash_text hrr_hash_format(struct hrr_hash hash);

static inline bool hrr_hash_equal(struct hrr_hash first, struct hrr_hash second)
{
    return first.low == second.low && first.high == second.high;
}
