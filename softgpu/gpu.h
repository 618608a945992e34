/* The GPUs. They are all alike, and last as long as the process. */
#pragma once

#include "softgpu/config.h"

#include <stdatomic.h>

/* A set of GPUs has a bit for each, by index. */
#define HRR_ALL_GPUS UINT64_MAX

#define HRR_FIRST_RENDER_MINOR 128

struct hrr_gpu {
    uint32_t index;
    uint32_t id; /* by which ioctls name it */
    _Atomic uint64_t memory_used;
};

void hrr_gpus_init(void);

/* These return NULL if there is no such GPU. */
struct hrr_gpu *hrr_gpu_at(uint32_t index);
struct hrr_gpu *hrr_gpu_by_id(uint32_t id);

/* Takes `size` from its free memory, if it has that much. */
bool hrr_gpu_charge(struct hrr_gpu *gpu, uint64_t size);

static inline uint64_t hrr_gpu_bit(const struct hrr_gpu *gpu)
{
    return UINT64_C(1) << gpu->index;
}

/* The generation of their architecture: 9 for gfx90a, 11 for gfx1100. */
static inline uint32_t hrr_gpu_generation(void)
{
    return hrr_softgpu.arch->version / 10000;
}
