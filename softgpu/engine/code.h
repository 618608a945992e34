/*
 * The code that launches name. ROCr loads it without telling the driver, so we find it in memory:
 * a loaded code object starts with its ELF header, and has its symbols and metadata.
 */
#pragma once

#include "common/map.h"
#include "softgpu/isa/isa.h"
#include "softgpu/memory/space.h"

struct hrr_gpu_code {
    atomic_uint references; /* the cache's, and one for each running launch */
    uint64_t address;
    uint64_t size;
    const uint8_t *bytes;
    struct hrr_backing *backing; /* that holds them, or NULL */
    bool is_elf;                 /* ROCr's own kernels are bare */
    struct hrr_isa_program *program;
    struct hrr_map kernels_by_address;
};

struct hrr_kernel {
    struct hrr_gpu_code *code;
    bool is_runtimes;                    /* HIP or ROCr launches it for itself, as for a fill */
    const struct hrr_shortcut *shortcut; /* or NULL */
    char name[];                         /* empty if it has none */
};

/* The kernel whose descriptor is at `address`, or NULL. Release its code afterwards. */
const struct hrr_kernel *hrr_code_acquire_kernel(uint64_t address);
void hrr_code_release(struct hrr_gpu_code *code);

/* Empties the cache of decoded instructions, as hardware's must be once code has changed. */
void hrr_code_forget_all(void);
