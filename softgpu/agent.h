/* The CPU and the GPUs, and the pools of memory that each owns. They last as long as the process.
 */
#pragma once

#include "softgpu/abi/pool.h"

#include <stdatomic.h>

#define HRR_AGENT_MAX_POOLS 4
#define HRR_WAVES_PER_UNIT 32
#define HRR_QUEUE_MAX_CAPACITY 131072

#define HRR_IMAGE_MAX_BUFFER (1u << 27)
#define HRR_IMAGE_ALIGNMENT 256

/* A set of agents has a bit for each, by index. */
#define HRR_ALL_AGENTS UINT32_MAX

struct hrr_pool {
    struct hrr_agent *owner;
    enum hsa_segment segment;
    uint32_t flags;
};

struct hrr_agent {
    uint32_t index; /* the CPU is 0, and GPUs count from 1 */
    uint64_t memory_size;
    _Atomic uint64_t memory_used;
    _Atomic uint64_t scratch_limit; /* only reported: scratch is sized for each launch */
    size_t pool_count;
    struct hrr_pool pools[HRR_AGENT_MAX_POOLS]; /* the first is for ordinary allocations */
};

void hrr_agents_init(void);

/* The GPUs' instruction set, such as amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-. */
const char *hrr_agents_isa(void);

/* Returns NULL after the last. */
struct hrr_agent *hrr_agent_at(uint32_t index);

static inline struct hrr_agent *hrr_agent_cpu(void)
{
    return hrr_agent_at(0);
}

static inline bool hrr_agent_is_gpu(const struct hrr_agent *agent)
{
    return agent->index != 0;
}

static inline uint32_t hrr_agent_bit(const struct hrr_agent *agent)
{
    return 1u << agent->index;
}

uint32_t hrr_agent_set(struct hrr_agent *const *members, uint32_t count);
