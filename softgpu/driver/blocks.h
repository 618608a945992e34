/* The blocks of memory that ROCr asks the driver for. Functions give 0 or an errno. */
#pragma once

#include "softgpu/driver/kfd.h"
#include "softgpu/gpu.h"
#include "softgpu/memory/space.h"

/* Offsets in our device files have this bit. By itself it is that of doorbells and registers. */
#define HRR_DEVICE_OFFSET (UINT64_C(1) << 62)

int hrr_block_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *request);
int hrr_block_free(uint64_t handle);

/* Makes a block of memory that exists already. It is mapped at `address`, unless that is 0. */
int hrr_block_adopt(struct hrr_backing *backing, uint64_t address, __u64 *handle);

/* Gives the listed GPUs access to it, or takes that away. */
int hrr_block_set_access(uint64_t handle, const uint32_t *gpu_ids, uint32_t count, bool has_access);

/* Its memory, which the caller must release. NULL if the driver did not provide any. */
struct hrr_backing *hrr_block_backing(uint64_t handle);

/* Moves it into a file if it is not in one yet, while the GPUs stand still. */
bool hrr_backing_ensure_file(struct hrr_backing *backing);

/* Whether the CPU can map it. Device memory needs a large BAR. */
bool hrr_backing_is_visible(const struct hrr_backing *backing);

/* How all of it would be mapped at `address`, for no GPU yet. */
struct hrr_mapping hrr_backing_mapping(struct hrr_backing *backing, uint64_t address);

uint64_t hrr_block_mmap_offset(uint64_t handle);

/* mmap of a device file. */
void *hrr_block_mmap(void *address, size_t size, int protection, int flags, uint64_t offset);
