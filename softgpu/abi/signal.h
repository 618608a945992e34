/* HSA's signals: 64-bit values that the host and the GPU change and wait on. */
#pragma once

#include "softgpu/abi/system.h"

#include <stdatomic.h>

enum hsa_comparison {
    HSA_EQUAL,
    HSA_NOT_EQUAL,
    HSA_LESS,
    HSA_NOT_LESS,
};

#define HSA_SIGNAL_KIND_USER 1

/* What a signal's handle points to. Kernels work on it directly. */
struct hsa_signal_memory {
    int64_t kind;
    _Atomic int64_t value;
    uint64_t mailbox_address; /* unless 0, a kernel writes `event` there and sends an interrupt */
    uint32_t event;
    uint32_t reserved;
    uint64_t start_time;
    uint64_t end_time;
    uint64_t reserved_tail[2];
};

struct hsa_time_span {
    uint64_t start;
    uint64_t end;
};

HSA_EXPORT enum hsa_status hsa_signal_create(int64_t value, uint32_t consumer_count,
                                             struct hrr_agent *const *consumers,
                                             struct hrr_signal **signal);
HSA_EXPORT enum hsa_status hsa_amd_signal_create(int64_t value, uint32_t consumer_count,
                                                 struct hrr_agent *const *consumers,
                                                 uint64_t attributes, struct hrr_signal **signal);
HSA_EXPORT enum hsa_status hsa_signal_destroy(struct hrr_signal *signal);
HSA_EXPORT enum hsa_status hsa_amd_signal_value_pointer(struct hrr_signal *signal,
                                                        _Atomic int64_t **pointer);

HSA_EXPORT int64_t hsa_signal_load_relaxed(struct hrr_signal *signal);
HSA_EXPORT int64_t hsa_signal_load_scacquire(struct hrr_signal *signal);
HSA_EXPORT void hsa_signal_store_relaxed(struct hrr_signal *signal, int64_t value);
HSA_EXPORT void hsa_signal_store_screlease(struct hrr_signal *signal, int64_t value);
HSA_EXPORT void hsa_signal_silent_store_relaxed(struct hrr_signal *signal, int64_t value);
HSA_EXPORT void hsa_signal_add_relaxed(struct hrr_signal *signal, int64_t amount);
HSA_EXPORT void hsa_signal_subtract_relaxed(struct hrr_signal *signal, int64_t amount);

/* Returns the value that it last saw. The timeout counts ticks of the system's timestamp. */
HSA_EXPORT int64_t hsa_signal_wait_scacquire(struct hrr_signal *signal,
                                             enum hsa_comparison comparison, int64_t operand,
                                             uint64_t timeout, uint32_t may_spin);

/* `handle` runs on another thread once the comparison holds, and returns true to run again. */
HSA_EXPORT enum hsa_status
hsa_amd_signal_async_handler(struct hrr_signal *signal, enum hsa_comparison comparison,
                             int64_t operand, bool (*handle)(int64_t value, void *context),
                             void *context);

HSA_EXPORT enum hsa_status hsa_amd_profiling_get_dispatch_time(struct hrr_agent *agent,
                                                               struct hrr_signal *signal,
                                                               struct hsa_time_span *span);
HSA_EXPORT enum hsa_status hsa_amd_profiling_get_async_copy_time(struct hrr_signal *signal,
                                                                 struct hsa_time_span *span);
