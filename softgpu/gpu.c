#include "softgpu/gpu.h"

#define FIRST_ID 0x4800

static struct hrr_gpu gpus[HRR_SOFTGPU_MAX_GPUS];

void hrr_gpus_init(void)
{
    for (uint32_t index = 0; index < hrr_softgpu.gpus; index++) {
        gpus[index].index = index;
        gpus[index].id = FIRST_ID + index;
    }
}

struct hrr_gpu *hrr_gpu_at(uint32_t index)
{
    return index < hrr_softgpu.gpus ? &gpus[index] : NULL;
}

struct hrr_gpu *hrr_gpu_by_id(uint32_t id)
{
    return hrr_gpu_at(id - FIRST_ID);
}

bool hrr_gpu_charge(struct hrr_gpu *gpu, uint64_t size)
{
    uint64_t used = gpu->memory_used;

    do {
        if (size > hrr_softgpu.memory - used)
            return false;
    } while (!atomic_compare_exchange_weak(&gpu->memory_used, &used, used + size));
    return true;
}
