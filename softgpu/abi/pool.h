/* HSA's memory pools, and allocation from them. Addresses are integers, as most are not the CPU's.
 */
#pragma once

#include "softgpu/abi/system.h"

enum hsa_segment {
    HSA_SEGMENT_GLOBAL = 0,
    HSA_SEGMENT_GROUP = 3,
};

enum hsa_pool_flag {
    HSA_POOL_KERNARG = 1,
    HSA_POOL_FINE = 2,
    HSA_POOL_COARSE = 4,
    HSA_POOL_EXTENDED_FINE = 8,
};

enum hsa_pool_attribute {
    HSA_POOL_SEGMENT = 0,
    HSA_POOL_FLAGS = 1,
    HSA_POOL_SIZE = 2,
    HSA_POOL_CAN_ALLOCATE = 5,
    HSA_POOL_GRANULE = 6,
    HSA_POOL_ALIGNMENT = 7,
    HSA_POOL_IS_OPEN_TO_ALL = 15,
    HSA_POOL_LARGEST_ALLOCATION = 16,
    HSA_POOL_IS_ON_GPU = 17,
    HSA_POOL_RECOMMENDED_GRANULE = 18,
};

/* How one agent stands to a pool. */
enum hsa_reach_attribute {
    HSA_REACH_ACCESS,
    HSA_REACH_HOPS,
    HSA_REACH_LINKS,
};

enum hsa_reach {
    HSA_REACH_NEVER,
    HSA_REACH_ALWAYS,
    HSA_REACH_ON_REQUEST,
};

#define HSA_LINK_PCIE 2

struct hsa_link {
    uint32_t latency[2];
    uint32_t bandwidth[2];
    bool has_atomics_32;
    bool has_atomics_64;
    bool is_coherent;
    uint32_t type;
    uint32_t distance;
};

HSA_EXPORT enum hsa_status
hsa_amd_agent_iterate_memory_pools(struct hrr_agent *agent,
                                   enum hsa_status (*visit)(struct hrr_pool *pool, void *context),
                                   void *context);
HSA_EXPORT enum hsa_status hsa_amd_memory_pool_get_info(struct hrr_pool *pool,
                                                        enum hsa_pool_attribute attribute,
                                                        void *answer);
HSA_EXPORT enum hsa_status hsa_amd_agent_memory_pool_get_info(struct hrr_agent *agent,
                                                              struct hrr_pool *pool,
                                                              enum hsa_reach_attribute attribute,
                                                              void *answer);
HSA_EXPORT enum hsa_status hsa_amd_memory_pool_allocate(struct hrr_pool *pool, size_t size,
                                                        uint32_t flags, uint64_t *address);
HSA_EXPORT enum hsa_status hsa_amd_memory_pool_free(uint64_t address);
HSA_EXPORT enum hsa_status hsa_amd_agents_allow_access(uint32_t count,
                                                       struct hrr_agent *const *agents,
                                                       const uint32_t *flags, uint64_t address);
