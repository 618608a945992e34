/*
 * A monitor runs a workgroup's instructions and accesses in the interpreter's place, in order to
 * check them (softgpu/check/). To have an access made, it clears the workgroup's `monitor` and
 * calls the function of access.h that had called it.
 */
#pragma once

#include "softgpu/isa/wave.h"

struct hrr_isa_addresses;

struct hrr_isa_monitor {
    void (*step)(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                 uint64_t pc);
    bool (*move_rows)(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                      uint32_t size, uint32_t *rows, enum hrr_isa_access access);
    /* HRR_ISA_READ_AHEAD stands for hrr_isa_load_scalar. */
    bool (*move_bytes)(struct hrr_isa_wave *wave, unsigned lane, uint64_t address, void *bytes,
                       uint32_t size, enum hrr_isa_access access);
    /* This one only hears of a lane's atomic, just before it. */
    void (*atomic)(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                   unsigned lane, uint32_t size);
};
