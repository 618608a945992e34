/* Buffer descriptors, and the addresses that buffer instructions form with them. */
#pragma once

#include "softgpu/isa/access.h"

struct hrr_isa_buffer {
    uint64_t base;
    uint32_t stride;
    uint32_t records; /* bytes, if the stride is 0 */
    bool is_swizzled;
    bool adds_lane;
};

struct hrr_isa_buffer hrr_isa_buffer_read(const uint32_t descriptor[4]);

/*
 * The addresses of `size` bytes that lie `skip` bytes into each active lane's access. Lanes that
 * are outside the buffer take no part. Returns false after refusing a descriptor that we lack.
 */
bool hrr_isa_buffer_addresses(struct hrr_isa_wave *wave,
                              const struct hrr_isa_instruction *instruction, uint32_t skip,
                              uint32_t size, struct hrr_isa_addresses *addresses);
