/* Buffer descriptors, and the addresses that buffer instructions form with them. */
#pragma once

#include "softgpu/isa/access.h"

/* What makes an access lie outside. These are the values of RDNA's oob_select. */
enum hrr_isa_bounds {
    HRR_ISA_INDEX_OR_STRIDE, /* an index past the records, or an offset past the stride */
    HRR_ISA_INDEX,
    HRR_ISA_EMPTINESS, /* only that there are no records */
    HRR_ISA_OFFSET,    /* the records are bytes */
};

struct hrr_isa_buffer {
    uint64_t base;
    uint32_t stride;
    uint32_t records;
    enum hrr_isa_bounds bounds;
    bool is_swizzled;
    bool adds_lane;
};

/* Reads the descriptor that the instruction names. */
struct hrr_isa_buffer hrr_isa_buffer_read(const struct hrr_isa_wave *wave,
                                          const struct hrr_isa_instruction *instruction);

/*
 * The addresses of `size` bytes that lie `skip` bytes into each active lane's access. Lanes that
 * are outside the buffer take no part. Returns false after refusing a descriptor that we lack.
 */
bool hrr_isa_buffer_addresses(struct hrr_isa_wave *wave,
                              const struct hrr_isa_instruction *instruction, uint32_t skip,
                              uint32_t size, struct hrr_isa_addresses *addresses);
