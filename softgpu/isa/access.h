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

void hrr_isa_forget_windows(struct hrr_isa_workgroup *workgroup);

/* The remembered window that holds the byte at `address`, or NULL. */
HRR_ISA_INLINE const struct hrr_isa_window *
hrr_isa_recall_window(struct hrr_isa_workgroup *workgroup, uint64_t address,
                      enum hrr_isa_access access)
{
    const struct hrr_isa_window *windows =
        access == HRR_ISA_WRITE ? workgroup->writable.windows : workgroup->readable.windows;

    workgroup->conduct.has_changed |= access == HRR_ISA_WRITE;
    for (size_t i = 0; i < HRR_ISA_REMEMBERED_WINDOWS; i++) {
        if (address - windows[i].address < windows[i].size)
            return &windows[i];
    }
    return NULL;
}

/* Asks the device, and returns NULL if it refuses. The window is good until the next call. */
const struct hrr_isa_window *hrr_isa_resolve_window(struct hrr_isa_workgroup *workgroup,
                                                    uint64_t address, enum hrr_isa_access access);

/* Where a range of global memory is, if one window holds it all and nobody need hear of its use. */
HRR_ISA_INLINE void *hrr_isa_find_span(struct hrr_isa_wave *wave, uint64_t address, uint64_t size,
                                       enum hrr_isa_access access)
{
    const struct hrr_isa_window *window;

    if (wave->workgroup->monitor)
        return NULL;
    window = hrr_isa_recall_window(wave->workgroup, address, access);
    if (__builtin_expect(!window, false))
        window = hrr_isa_resolve_window(wave->workgroup, address, access);
    if (!window || window->notes || size > window->address + window->size - address)
        return NULL;
    return (uint8_t *)window->host + (address - window->address);
}

/* One lane's access, which may cross windows. */
bool hrr_isa_move_bytes(struct hrr_isa_wave *wave, unsigned lane, uint64_t address, void *bytes,
                        uint32_t size, enum hrr_isa_access access);

bool hrr_isa_load_scalar(struct hrr_isa_wave *wave, uint64_t address, void *bytes, uint32_t size);

/* Finds the word or two of a lane's atomic. Beyond the end of LDS, `*host` becomes NULL. */
bool hrr_isa_locate_atomic(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                           unsigned lane, uint32_t size, void **host);
