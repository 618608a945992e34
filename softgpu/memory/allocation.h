/* Memory that we both provide and map. */
#pragma once

#include "softgpu/memory/space.h"

/* Maps `backing` at new addresses, for the agents in `users`. Takes a reference. 0 on failure. */
uint64_t hrr_device_map(struct hrr_backing *backing, uint64_t asked_size,
                        enum hrr_mapping_kind kind, struct hrr_pool *pool, uint32_t users);
bool hrr_device_unmap(uint64_t address, enum hrr_mapping_kind kind);

/* Zeroed pages that the CPU and every GPU reach at one address. 0 on failure. */
uint64_t hrr_host_allocate(uint64_t size, enum hrr_mapping_kind kind, struct hrr_pool *pool);
bool hrr_host_free(uint64_t address, enum hrr_mapping_kind kind);

/* The same, for our own objects that kernels read. */
void *hrr_shared_allocate(size_t size);
void hrr_shared_free(void *memory);
