#include "common/hash.h"

#include "common/hash_avx2.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

static_assert(sizeof(XXH3_state_t) <= sizeof(struct hrr_hasher), "the hasher is too small");
static_assert(alignof(XXH3_state_t) <= alignof(struct hrr_hasher), "the hasher is misaligned");

static bool use_avx2(size_t size)
{
    /* Shorter input takes no vector code. */
    if (size <= XXH3_MIDSIZE_MAX)
        return false;
    /* A preloaded library is called before constructors have run. */
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2");
}

static struct hrr_hash from_xxh(XXH128_hash_t hash)
{
    return (struct hrr_hash){.low = hash.low64, .high = hash.high64};
}

struct hrr_hash hrr_hash_bytes(const void *data, size_t size)
{
    return from_xxh(use_avx2(size) ? hrr_hash_bytes_avx2(data, size) : XXH3_128bits(data, size));
}

void hrr_hasher_start(struct hrr_hasher *hasher)
{
    XXH3_128bits_reset((XXH3_state_t *)hasher);
}

void hrr_hasher_add(struct hrr_hasher *hasher, const void *data, size_t size)
{
    if (use_avx2(size))
        hrr_hasher_add_avx2((XXH3_state_t *)hasher, data, size);
    else
        XXH3_128bits_update((XXH3_state_t *)hasher, data, size);
}

struct hrr_hash hrr_hasher_finish(const struct hrr_hasher *hasher)
{
    return from_xxh(XXH3_128bits_digest((const XXH3_state_t *)hasher));
}

struct hrr_hash_text hrr_hash_format(struct hrr_hash hash)
{
    struct hrr_hash_text digits;

    snprintf(digits.text, sizeof digits.text, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    return digits;
}
