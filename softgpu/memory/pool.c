/* Questions about pools and pointers. */
#include "softgpu/answer.h"
#include "softgpu/config.h"
#include "softgpu/memory/addresses.h"
#include "softgpu/memory/pinned.h"

enum hsa_status hsa_amd_agent_iterate_memory_pools(struct hrr_agent *agent,
                                                   enum hsa_status (*visit)(struct hrr_pool *pool,
                                                                            void *context),
                                                   void *context)
{
    enum hsa_status status = HSA_OK;

    for (size_t i = 0; status == HSA_OK && i < agent->pool_count; i++)
        status = visit(&agent->pools[i], context);
    return status;
}

enum hsa_status hsa_amd_memory_pool_get_info(struct hrr_pool *pool,
                                             enum hsa_pool_attribute attribute, void *answer)
{
    if (!pool)
        return HSA_BAD_ARGUMENT;
    bool is_global = pool->segment == HSA_SEGMENT_GLOBAL;

    switch (attribute) {
    case HSA_POOL_SEGMENT:
        return hrr_answer_u32(answer, pool->segment);
    case HSA_POOL_FLAGS:
        return hrr_answer_u32(answer, pool->flags);
    case HSA_POOL_SIZE:
    case HSA_POOL_LARGEST_ALLOCATION:
        return hrr_answer_u64(answer, is_global ? pool->owner->memory_size : HRR_ISA_MAX_LDS);
    case HSA_POOL_CAN_ALLOCATE:
        return hrr_answer_bool(answer, is_global);
    case HSA_POOL_GRANULE:
    case HSA_POOL_RECOMMENDED_GRANULE:
    case HSA_POOL_ALIGNMENT:
        return hrr_answer_u64(answer, HRR_PAGE);
    case HSA_POOL_IS_OPEN_TO_ALL:
        return hrr_answer_bool(answer, !hrr_agent_is_gpu(pool->owner));
    case HSA_POOL_IS_ON_GPU:
        return hrr_answer_u32(answer, hrr_agent_is_gpu(pool->owner));
    }
    return HSA_BAD_ARGUMENT;
}

static enum hsa_reach reach_of(const struct hrr_agent *agent, const struct hrr_pool *pool)
{
    if (agent == pool->owner)
        return HSA_REACH_ALWAYS;
    /* Any other answer for the CPU would have the runtime write to device memory directly. */
    if (!hrr_agent_is_gpu(agent) || pool->segment != HSA_SEGMENT_GLOBAL)
        return HSA_REACH_NEVER;
    return HSA_REACH_ON_REQUEST;
}

enum hsa_status hsa_amd_agent_memory_pool_get_info(struct hrr_agent *agent, struct hrr_pool *pool,
                                                   enum hsa_reach_attribute attribute, void *answer)
{
    /* Without atomics the runtime quietly turns off printf and malloc in kernels. */
    static const struct hsa_link link = {
        .has_atomics_32 = true, .has_atomics_64 = true, .type = HSA_LINK_PCIE, .distance = 20};

    if (!agent || !pool)
        return HSA_BAD_ARGUMENT;
    switch (attribute) {
    case HSA_REACH_ACCESS:
        return hrr_answer_u32(answer, reach_of(agent, pool));
    case HSA_REACH_HOPS:
        return hrr_answer_u32(answer, agent == pool->owner ? 0 : 1);
    case HSA_REACH_LINKS:
        return hrr_answer_bytes(answer, &link, sizeof(link));
    }
    return HSA_BAD_ARGUMENT;
}

static enum hsa_pointer_type pointer_type_of(enum hrr_mapping_kind kind)
{
    switch (kind) {
    case HRR_MAPPING_PINNED:
        return HSA_POINTER_PINNED;
    case HRR_MAPPING_MANAGED:
        return HSA_POINTER_UNKNOWN;
    case HRR_MAPPING_VIRTUAL:
        return HSA_POINTER_VIRTUAL;
    case HRR_MAPPING_IMPORTED:
        return HSA_POINTER_IMPORTED;
    default:
        return HSA_POINTER_ALLOCATED;
    }
}

static void describe(const struct hrr_mapping *mapping, struct hsa_pointer_info *info)
{
    info->type = pointer_type_of(mapping->kind);
    if (info->type == HSA_POINTER_UNKNOWN)
        return;
    info->device_address = mapping->asked_address;
    if (mapping->host)
        info->host_address = mapping->host + (mapping->asked_address - mapping->address);
    info->size = mapping->asked_size;
    info->owner = mapping->pool->owner;
    info->pool_flags = mapping->pool->flags;
    info->is_registered = true;
}

static bool list_agents(uint32_t set, void *(*allocate)(size_t size), uint32_t *count,
                        struct hrr_agent ***agents)
{
    *count = 0;
    *agents = allocate((1 + HRR_SOFTGPU_MAX_GPUS) * sizeof(struct hrr_agent *));
    for (uint32_t index = 0; *agents && hrr_agent_at(index); index++) {
        if (set & hrr_agent_bit(hrr_agent_at(index)))
            (*agents)[(*count)++] = hrr_agent_at(index);
    }
    return *agents != NULL;
}

enum hsa_status hsa_amd_pointer_info(uint64_t address, struct hsa_pointer_info *info,
                                     void *(*allocate)(size_t size), uint32_t *agent_count,
                                     struct hrr_agent ***agents)
{
    struct hsa_pointer_info whole = {.struct_size =
                                         (uint32_t)hrr_lesser(info->struct_size, sizeof(whole))};
    struct hrr_mapping mapping = {0};

    if (hrr_space_find(address, &mapping) || hrr_pinned_find(address, &mapping))
        describe(&mapping, &whole);
    memcpy(info, &whole, whole.struct_size);
    if (allocate && agent_count && agents &&
        !list_agents(mapping.readers, allocate, agent_count, agents))
        return HSA_OUT_OF_RESOURCES;
    return HSA_OK;
}
