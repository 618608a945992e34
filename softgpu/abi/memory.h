/* HSA's other kinds of memory: pinned, managed, virtual, and shared between processes. */
#pragma once

#include "softgpu/abi/system.h"

enum hsa_pointer_type {
    HSA_POINTER_UNKNOWN = 0,
    HSA_POINTER_ALLOCATED = 1,
    HSA_POINTER_PINNED = 2,
    HSA_POINTER_IMPORTED = 4,
    HSA_POINTER_VIRTUAL = 6,
};

struct hsa_pointer_info {
    uint32_t struct_size; /* how much of this struct the caller has */
    enum hsa_pointer_type type;
    uint64_t device_address;
    uint64_t host_address;
    size_t size;
    void *user_data;
    struct hrr_agent *owner;
    uint32_t pool_flags;
    bool is_registered;
};

HSA_EXPORT enum hsa_status hsa_amd_pointer_info(uint64_t address, struct hsa_pointer_info *info,
                                                void *(*allocate)(size_t size),
                                                uint32_t *agent_count, struct hrr_agent ***agents);

HSA_EXPORT enum hsa_status hsa_amd_memory_lock_to_pool(void *host, size_t size,
                                                       struct hrr_agent *const *agents,
                                                       int agent_count, struct hrr_pool *pool,
                                                       uint32_t flags, uint64_t *address);
HSA_EXPORT enum hsa_status hsa_amd_memory_unlock(void *host);

enum hsa_advice_kind {
    HSA_ADVICE_COARSE = 0,
    HSA_ADVICE_PREFERRED_LOCATION = 4,
    HSA_ADVICE_PREFETCH_LOCATION = 5,
    HSA_ADVICE_READ_MOSTLY = 6,
    /* The value of these is an agent. A query is answered by changing its kind to one of the rest.
     */
    HSA_ADVICE_ACCESS = 0x200,
    HSA_ADVICE_ACCESS_IN_PLACE = 0x201,
    HSA_ADVICE_NO_ACCESS = 0x202,
    HSA_ADVICE_ACCESS_QUERY = 0x203,
};

#define HSA_ADVICE_MIXED_GRAIN 2

struct hsa_advice {
    uint64_t kind;
    union {
        uint64_t value;
        struct hrr_agent *agent;
    };
};

HSA_EXPORT enum hsa_status hsa_amd_svm_attributes_set(uint64_t address, size_t size,
                                                      const struct hsa_advice *advice,
                                                      size_t count);
HSA_EXPORT enum hsa_status hsa_amd_svm_attributes_get(uint64_t address, size_t size,
                                                      struct hsa_advice *advice, size_t count);

/* Asks for host memory, to be used as managed memory, in place of bare addresses. */
#define HSA_RESERVE_FOR_HOST 1

enum hsa_permission {
    HSA_MAY_READ = 1,
    HSA_MAY_WRITE = 2,
};

struct hsa_grant {
    uint32_t permissions;
    struct hrr_agent *agent;
};

struct hrr_backing;

HSA_EXPORT enum hsa_status hsa_amd_vmem_address_reserve(uint64_t *address, size_t size,
                                                        uint64_t hint, uint64_t flags);
HSA_EXPORT enum hsa_status hsa_amd_vmem_address_reserve_align(uint64_t *address, size_t size,
                                                              uint64_t hint, uint64_t alignment,
                                                              uint64_t flags);
HSA_EXPORT enum hsa_status hsa_amd_vmem_address_free(uint64_t address, size_t size);
HSA_EXPORT enum hsa_status hsa_amd_vmem_handle_create(struct hrr_pool *pool, size_t size,
                                                      uint32_t type, uint64_t flags,
                                                      struct hrr_backing **backing);
HSA_EXPORT enum hsa_status hsa_amd_vmem_handle_release(struct hrr_backing *backing);
HSA_EXPORT enum hsa_status hsa_amd_vmem_retain_alloc_handle(struct hrr_backing **backing,
                                                            uint64_t address);
HSA_EXPORT enum hsa_status hsa_amd_vmem_map(uint64_t address, size_t size, size_t offset,
                                            struct hrr_backing *backing, uint64_t flags);
HSA_EXPORT enum hsa_status hsa_amd_vmem_unmap(uint64_t address, size_t size);
HSA_EXPORT enum hsa_status hsa_amd_vmem_set_access(uint64_t address, size_t size,
                                                   const struct hsa_grant *grants, size_t count);
HSA_EXPORT enum hsa_status hsa_amd_vmem_get_access(uint64_t address, uint32_t *permissions,
                                                   struct hrr_agent *agent);

/* Only its maker knows what the words mean. */
struct hsa_ipc_handle {
    uint32_t words[8];
};

HSA_EXPORT enum hsa_status hsa_amd_ipc_memory_create(uint64_t address, size_t size,
                                                     struct hsa_ipc_handle *handle);
HSA_EXPORT enum hsa_status hsa_amd_ipc_memory_attach(const struct hsa_ipc_handle *handle,
                                                     size_t size, uint32_t agent_count,
                                                     struct hrr_agent *const *agents,
                                                     uint64_t *address);
HSA_EXPORT enum hsa_status hsa_amd_ipc_memory_detach(uint64_t address);
HSA_EXPORT enum hsa_status
hsa_amd_vmem_export_shareable_handle(int *descriptor, struct hrr_backing *backing, uint64_t flags);
HSA_EXPORT enum hsa_status hsa_amd_vmem_import_shareable_handle(int descriptor,
                                                                struct hrr_backing **backing);
