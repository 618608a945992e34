/* HSA's copies. An asynchronous one waits for its dependencies to be 0, then counts down a signal.
 */
#pragma once

#include "softgpu/abi/system.h"

struct hsa_pitched {
    uint64_t address;
    size_t row_pitch;
    size_t slice_pitch;
};

HSA_EXPORT enum hsa_status hsa_memory_copy(uint64_t target, uint64_t source, size_t size);
HSA_EXPORT enum hsa_status
hsa_amd_memory_async_copy(uint64_t target, struct hrr_agent *target_agent, uint64_t source,
                          struct hrr_agent *source_agent, size_t size, uint32_t dependency_count,
                          struct hrr_signal *const *dependencies, struct hrr_signal *completion);
HSA_EXPORT enum hsa_status
hsa_amd_memory_async_copy_on_engine(uint64_t target, struct hrr_agent *target_agent,
                                    uint64_t source, struct hrr_agent *source_agent, size_t size,
                                    uint32_t dependency_count,
                                    struct hrr_signal *const *dependencies,
                                    struct hrr_signal *completion, uint32_t engine, bool insist);
/* Offsets and the extent count bytes in x, rows in y and slices in z. */
HSA_EXPORT enum hsa_status hsa_amd_memory_async_copy_rect(
    const struct hsa_pitched *target, const struct hsa_dim3 *target_offset,
    const struct hsa_pitched *source, const struct hsa_dim3 *source_offset,
    const struct hsa_dim3 *extent, struct hrr_agent *agent, uint32_t direction,
    uint32_t dependency_count, struct hrr_signal *const *dependencies,
    struct hrr_signal *completion);
HSA_EXPORT enum hsa_status hsa_amd_svm_prefetch_async(uint64_t address, size_t size,
                                                      struct hrr_agent *agent,
                                                      uint32_t dependency_count,
                                                      struct hrr_signal *const *dependencies,
                                                      struct hrr_signal *completion);

HSA_EXPORT enum hsa_status hsa_amd_memory_copy_engine_status(struct hrr_agent *target_agent,
                                                             struct hrr_agent *source_agent,
                                                             uint32_t *engines);
HSA_EXPORT enum hsa_status hsa_amd_memory_get_preferred_copy_engine(struct hrr_agent *target_agent,
                                                                    struct hrr_agent *source_agent,
                                                                    uint32_t *engines);
