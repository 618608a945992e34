/*
 * Memory as instructions reach it. Every address here is flat: LDS and scratch are their
 * apertures plus an offset. A function that returns false has reported a fault.
 */
#pragma once

#include "softgpu/isa/lanes.h"

/* Where each lane's access starts. */
struct hrr_isa_addresses {
    _Alignas(64) uint64_t of[HRR_ISA_LANES];
    uint64_t lanes;     /* that take part */
    bool has_apertures; /* false for instructions that reach only global memory */
};

/*
 * Copies `size` bytes for each lane, between memory and that lane's words in consecutive rows.
 * A load of less than a word is padded with zeros.
 */
bool hrr_isa_load(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                  uint32_t size, uint32_t *rows);
bool hrr_isa_store(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                   uint32_t size, const uint32_t *rows);

/* Where a range of global memory is, if one window holds it all. The caller must access it. */
void *hrr_isa_find_span(struct hrr_isa_wave *wave, uint64_t address, uint32_t size,
                        enum hrr_isa_access access);

/* One lane's access, which may cross windows. */
bool hrr_isa_move_bytes(struct hrr_isa_wave *wave, unsigned lane, uint64_t address, void *bytes,
                        uint32_t size, enum hrr_isa_access access);

bool hrr_isa_load_scalar(struct hrr_isa_wave *wave, uint64_t address, void *bytes, uint32_t size);

/* Finds the word or two of a lane's atomic. Beyond the end of LDS, `*host` becomes NULL. */
bool hrr_isa_locate_atomic(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                           unsigned lane, uint32_t size, void **host);
