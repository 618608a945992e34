#include "common/hash_avx2.h"

XXH128_hash_t hrr_hash_bytes_avx2(const void *data, size_t size)
{
    return XXH3_128bits(data, size);
}

void hrr_hasher_add_avx2(XXH3_state_t *state, const void *data, size_t size)
{
    XXH3_128bits_update(state, data, size);
}
