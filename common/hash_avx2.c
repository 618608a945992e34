#include "common/hash_avx2.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct hrr_hash hrr_hash_bytes_avx2(const void *data, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(data, size);

    return (struct hrr_hash){.low = hash.low64, .high = hash.high64};
}

void hrr_hasher_add_avx2(struct hrr_hasher *hasher, const void *data, size_t size)
{
    XXH3_128bits_update((XXH3_state_t *)hasher, data, size);
}
