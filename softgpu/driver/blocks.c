#include "softgpu/driver/blocks.h"

#include "common/map.h"
#include "common/probe.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The thunk of ROCm 5.2 hangs unless an offset's low 32 bits are clear. */
#define HANDLE_SHIFT 32

#define REGISTERS (KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL | KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP)

struct driver_block {
    struct hrr_mapping mapping; /* its address is 0 if GPUs cannot reach it through this block */
    unsigned permissions;
    struct hrr_gpu *charged; /* whose free memory it came from, or NULL */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_map blocks;
static uint64_t last_handle;

static bool is_device_memory(const struct hrr_backing *backing)
{
    return backing->label->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM;
}

bool hrr_backing_ensure_file(struct hrr_backing *backing)
{
    hrr_space_pause();
    bool has_file = hrr_backing_share(backing) >= 0;
    hrr_space_resume();
    return has_file;
}

bool hrr_backing_is_visible(const struct hrr_backing *backing)
{
    return !is_device_memory(backing) || hrr_softgpu.has_large_bar;
}

struct hrr_mapping hrr_backing_mapping(struct hrr_backing *backing, uint64_t address)
{
    return (struct hrr_mapping){
        .kind = is_device_memory(backing) ? HRR_MAPPING_DEVICE : HRR_MAPPING_INTERNAL,
        .address = address,
        .size = backing->size,
        .backing = backing,
    };
}

static void let_go(const struct driver_block *block)
{
    hrr_backing_release(block->mapping.backing);
    if (block->charged)
        block->charged->memory_used -= block->mapping.size;
}

/* Takes over what `block` holds, even if it fails. */
static int add(const struct driver_block *block, __u64 *handle)
{
    struct driver_block *kept = malloc(sizeof(*kept));

    if (!kept || (block->mapping.address && !hrr_space_add(&block->mapping))) {
        int failure = kept ? EADDRINUSE : ENOMEM;

        let_go(block);
        free(kept);
        return failure;
    }
    *kept = *block;
    pthread_mutex_lock(&lock);
    *handle = ++last_handle;
    bool is_added = hrr_map_put(&blocks, *handle, kept);
    pthread_mutex_unlock(&lock);
    if (is_added)
        return 0;
    hrr_space_remove(block->mapping.address);
    let_go(block);
    free(kept);
    return ENOMEM;
}

/* ROCr's own host memory keeps its address, and the program's gets a second one. */
static int pin(struct driver_block *block, const struct kfd_ioctl_alloc_memory_of_gpu_args *request)
{
    bool is_programs = request->mmap_offset != request->va_addr;

    if (is_programs && !hrr_probe_range(hrr_host_pointer(request->mmap_offset), request->size))
        return EFAULT;
    block->mapping = (struct hrr_mapping){
        .kind = is_programs ? HRR_MAPPING_PINNED : HRR_MAPPING_INTERNAL,
        .address = request->va_addr,
        .size = hrr_round_up(request->size, HRR_PAGE),
        .host = request->mmap_offset,
    };
    return 0;
}

static int provide(struct driver_block *block, struct hrr_gpu *gpu,
                   const struct kfd_ioctl_alloc_memory_of_gpu_args *request)
{
    bool is_on_gpu = request->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM;
    uint64_t size = hrr_round_up(request->size, HRR_PAGE);
    struct hrr_backing *backing = hrr_backing_create(size, is_on_gpu);

    if (!backing || (is_on_gpu && !hrr_gpu_charge(gpu, size))) {
        hrr_backing_release(backing);
        return ENOMEM;
    }
    backing->label->gpu_id = gpu->id;
    backing->label->flags = request->flags;
    block->mapping = hrr_backing_mapping(backing, request->va_addr);
    block->charged = is_on_gpu ? gpu : NULL;
    return 0;
}

static unsigned permissions_of(uint32_t flags)
{
    return HRR_MAY_READ | (flags & (uint32_t)KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE ? HRR_MAY_WRITE : 0);
}

int hrr_block_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *request)
{
    struct hrr_gpu *gpu = hrr_gpu_by_id(request->gpu_id);
    struct driver_block block = {.permissions = permissions_of(request->flags)};
    int failure = 0;

    if (!gpu || request->size == 0 || request->size > HRR_LARGEST_SIZE)
        return EINVAL;
    if (request->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR)
        failure = pin(&block, request);
    else if (request->flags & REGISTERS)
        block.mapping = (struct hrr_mapping){.kind = HRR_MAPPING_INTERNAL,
                                             .address = request->va_addr,
                                             .size = request->size,
                                             .host = request->va_addr};
    else
        failure = provide(&block, gpu, request);
    if (!failure)
        failure = add(&block, &request->handle);
    if (!failure)
        request->mmap_offset = hrr_block_mmap_offset(request->handle);
    return failure;
}

int hrr_block_adopt(struct hrr_backing *backing, uint64_t address, __u64 *handle)
{
    struct driver_block block = {.mapping =
                                     hrr_backing_mapping(hrr_backing_retain(backing), address),
                                 .permissions = permissions_of(backing->label->flags)};

    return add(&block, handle);
}

int hrr_block_free(uint64_t handle)
{
    pthread_mutex_lock(&lock);
    struct driver_block *block = hrr_map_get(&blocks, handle);
    hrr_map_remove(&blocks, handle);
    pthread_mutex_unlock(&lock);
    if (!block)
        return EINVAL;
    hrr_space_remove(block->mapping.address);
    let_go(block);
    free(block);
    return 0;
}

int hrr_block_set_access(uint64_t handle, const uint32_t *gpu_ids, uint32_t count, bool has_access)
{
    uint64_t gpus = 0;

    for (uint32_t i = 0; i < count; i++) {
        const struct hrr_gpu *gpu = hrr_gpu_by_id(gpu_ids[i]);

        if (!gpu)
            return EINVAL;
        gpus |= hrr_gpu_bit(gpu);
    }
    pthread_mutex_lock(&lock);
    const struct driver_block *block = hrr_map_get(&blocks, handle);
    if (block)
        hrr_space_permit(block->mapping.address, gpus, has_access ? block->permissions : 0);
    pthread_mutex_unlock(&lock);
    return block ? 0 : EINVAL;
}

struct hrr_backing *hrr_block_backing(uint64_t handle)
{
    pthread_mutex_lock(&lock);
    const struct driver_block *block = hrr_map_get(&blocks, handle);
    struct hrr_backing *backing = block ? hrr_backing_retain(block->mapping.backing) : NULL;
    pthread_mutex_unlock(&lock);
    return backing;
}

uint64_t hrr_block_mmap_offset(uint64_t handle)
{
    return HRR_DEVICE_OFFSET | handle << HANDLE_SHIFT;
}

static void *map_backing(struct hrr_backing *backing, void *address, size_t size, int protection,
                         int flags)
{
    if (size > backing->size) {
        errno = EINVAL;
        return MAP_FAILED;
    }
    if (!hrr_backing_ensure_file(backing))
        return MAP_FAILED;
    hrr_backing_prepare_all(backing);
    return mmap(address, size, protection, flags, backing->descriptor, 0);
}

void *hrr_block_mmap(void *address, size_t size, int protection, int flags, uint64_t offset)
{
    struct hrr_backing *backing = hrr_block_backing((offset - HRR_DEVICE_OFFSET) >> HANDLE_SHIFT);
    int blank = (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *mapped;

    /* Nothing reads what is written to doorbells and registers. */
    if (!backing)
        return mmap(address, size, protection, blank, -1, 0);
    if (protection != PROT_NONE && hrr_backing_is_visible(backing))
        mapped = map_backing(backing, address, size, protection, flags);
    else
        mapped = mmap(address, size, PROT_NONE, blank, -1, 0);
    hrr_backing_release(backing);
    return mapped;
}
