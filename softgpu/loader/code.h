/* A code object that is loaded on a GPU, and its symbols. */
#pragma once

#include "common/string_map.h"
#include "softgpu/abi/kernel.h"
#include "softgpu/abi/loader.h"
#include "softgpu/isa/isa.h"
#include "softgpu/memory/space.h"

struct hrr_symbol {
    struct hrr_loaded_code *code;
    const char *name; /* a kernel's ends in ".kd" */
    uint32_t name_length;
    uint64_t address;
    uint64_t size;
    bool is_constant;
    bool is_kernel;
    bool is_runtime_kernel;              /* one that HIP launches for itself, as for a fill */
    const struct hrr_shortcut *shortcut; /* or NULL */
    struct hsa_kernel_descriptor descriptor;
};

struct hrr_loaded_code {
    atomic_uint references; /* the executable's, and one for each running launch */
    struct hrr_agent *gpu;
    struct hrr_backing *backing;
    uint64_t address;
    struct hrr_isa_program *program;
    struct hrr_symbol *symbols;
    size_t symbol_count;
    struct hrr_string_map symbols_by_name;
    struct hrr_loaded_code *next; /* in its executable */
};

/* Code for another GPU is HRR_ERROR_UNSUPPORTED. `externals` is as in struct hrr_layout. */
struct hrr_loaded_code *hrr_code_load(struct hrr_agent *gpu, const void *bytes, size_t size,
                                      const struct hrr_string_map *externals,
                                      struct hrr_error *error);

/* Unmaps it, and drops the caller's reference. */
void hrr_code_unload(struct hrr_loaded_code *code);

/* The kernel whose descriptor is at `address`, or NULL. Release its code afterwards. */
const struct hrr_symbol *hrr_code_acquire_kernel(uint64_t address);
void hrr_code_release(struct hrr_loaded_code *code);

/* How much of its symbol's name is the kernel's, for "%.*s". */
int hrr_kernel_name_length(const struct hrr_symbol *kernel);

/* Where the CPU can read loaded code, or NULL. */
const void *hrr_code_host_address(uint64_t address);
