/*
 * The part of libdrm_amdgpu that ROCr uses: to learn a GPU's name and family, and to map memory for
 * the virtual memory API. The real library would want all of a graphics driver behind it.
 * Functions give 0 or a negative errno.
 */
#include "common/interpose.h"
#include "softgpu/driver/blocks.h"
#include "softgpu/driver/driver.h"

#include <drm/amdgpu.h>
#include <drm/amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define DRM_MAJOR_VERSION 3
#define DRM_MINOR_VERSION 57

struct amdgpu_device {
    struct hrr_gpu *gpu;
    int descriptor;
};

struct amdgpu_bo {
    struct hrr_gpu *gpu;
    struct hrr_backing *backing; /* which its block holds */
    __u64 block;
};

HRR_INTERPOSED int amdgpu_device_initialize(int descriptor, uint32_t *major, uint32_t *minor,
                                            amdgpu_device_handle *handle)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct amdgpu_device devices[HRR_SOFTGPU_MAX_GPUS];
    struct hrr_gpu *gpu;

    if (!hrr_device_identify(descriptor, &gpu) || !gpu)
        return -ENODEV;

    struct amdgpu_device *device = &devices[gpu->index];
    pthread_mutex_lock(&lock);
    if (!device->gpu || device->descriptor < 0)
        *device = (struct amdgpu_device){gpu, hrr_device_open(gpu, O_CLOEXEC)};
    pthread_mutex_unlock(&lock);
    *major = DRM_MAJOR_VERSION;
    *minor = DRM_MINOR_VERSION;
    *handle = device;
    return device->descriptor < 0 ? -EMFILE : 0;
}

HRR_INTERPOSED int amdgpu_device_deinitialize(amdgpu_device_handle device)
{
    return device ? 0 : -EINVAL;
}

HRR_INTERPOSED int amdgpu_device_get_fd(amdgpu_device_handle device)
{
    return device->descriptor;
}

HRR_INTERPOSED const char *amdgpu_get_marketing_name(amdgpu_device_handle device)
{
    return device ? "hrr software GPU" : NULL;
}

static uint32_t family(void)
{
    /* The header that we build with has no names for these. */
    enum {
        FAMILY_GC_11_0_0 = 145,
        FAMILY_GC_12_0_0 = 152
    };

    switch (hrr_gpu_generation()) {
    case 9:
        return AMDGPU_FAMILY_AI;
    case 10:
        return AMDGPU_FAMILY_NV;
    case 11:
        return FAMILY_GC_11_0_0;
    default:
        return FAMILY_GC_12_0_0;
    }
}

HRR_INTERPOSED int amdgpu_query_gpu_info(amdgpu_device_handle device, struct amdgpu_gpu_info *info)
{
    *info = (struct amdgpu_gpu_info){
        .asic_id = hrr_softgpu.arch->chip_id,
        .family_id = family(),
        .gpu_counter_freq = HRR_ISA_WALL_CLOCK_MHZ * 1000,
    };
    return device ? 0 : -EINVAL;
}

HRR_INTERPOSED int amdgpu_bo_import(amdgpu_device_handle device, enum amdgpu_bo_handle_type type,
                                    uint32_t descriptor, struct amdgpu_bo_import_result *result)
{
    bool is_dmabuf = type == amdgpu_bo_handle_type_dma_buf_fd;
    struct hrr_backing *backing = is_dmabuf ? hrr_backing_import((int)descriptor) : NULL;

    if (!backing)
        return -EINVAL;

    struct amdgpu_bo *object = malloc(sizeof(*object));
    int failure = object ? hrr_block_adopt(backing, 0, &object->block) : ENOMEM;
    if (failure) {
        free(object);
    } else {
        object->gpu = device->gpu;
        object->backing = backing;
        *result = (struct amdgpu_bo_import_result){object, backing->size};
    }
    hrr_backing_release(backing);
    return -failure;
}

HRR_INTERPOSED int amdgpu_bo_export(amdgpu_bo_handle object, enum amdgpu_bo_handle_type type,
                                    uint32_t *handle)
{
    *handle = (uint32_t)object->block;
    return type == amdgpu_bo_handle_type_kms ? 0 : -EINVAL;
}

HRR_INTERPOSED int amdgpu_bo_free(amdgpu_bo_handle object)
{
    if (!object || !hrr_driver_is_running())
        return -EINVAL;
    hrr_block_free(object->block);
    free(object);
    return 0;
}

HRR_INTERPOSED int amdgpu_bo_cpu_map(amdgpu_bo_handle object, void **bytes)
{
    if (!hrr_backing_is_visible(object->backing))
        return -EPERM;
    hrr_backing_prepare_all(object->backing);
    *bytes = object->backing->bytes;
    return 0;
}

HRR_INTERPOSED int amdgpu_bo_set_metadata(amdgpu_bo_handle object, struct amdgpu_bo_metadata *given)
{
    struct hrr_backing_label *label = object->backing->label;

    if (given->size_metadata > sizeof(label->metadata))
        return -EINVAL;
    label->metadata_size = given->size_metadata;
    memcpy(label->metadata, given->umd_metadata, given->size_metadata);
    return 0;
}

HRR_INTERPOSED int amdgpu_bo_query_info(amdgpu_bo_handle object, struct amdgpu_bo_info *info)
{
    const struct hrr_backing_label *label = object->backing->label;

    *info = (struct amdgpu_bo_info){.alloc_size = object->backing->size,
                                    .metadata.size_metadata = label->metadata_size};
    memcpy(info->metadata.umd_metadata, label->metadata, sizeof(label->metadata));
    return 0;
}

/* Each GPU has its own page tables on hardware. Here the first to map an address makes it. */
static int map_for_gpu(amdgpu_bo_handle object, struct hrr_mapping mapping)
{
    struct hrr_mapping present;

    if (mapping.offset > object->backing->size ||
        mapping.size > object->backing->size - mapping.offset)
        return -EINVAL;
    if (hrr_space_find(mapping.address, &present) ? present.backing != object->backing
                                                  : !hrr_space_add(&mapping))
        return -EINVAL;
    /* As the real one does, whatever the flags say. */
    hrr_space_permit(mapping.address, hrr_gpu_bit(object->gpu), HRR_MAY_READ | HRR_MAY_WRITE);
    return 0;
}

HRR_INTERPOSED int amdgpu_bo_va_op(amdgpu_bo_handle object, uint64_t offset, uint64_t size,
                                   uint64_t address, uint64_t flags, uint32_t operation)
{
    (void)flags;
    if (!object || !hrr_driver_is_running())
        return -EINVAL;
    if (operation == AMDGPU_VA_OP_UNMAP) {
        if (hrr_space_permit(address, hrr_gpu_bit(object->gpu), 0) == 0)
            hrr_space_remove(address);
        return 0;
    }

    struct hrr_mapping mapping = hrr_backing_mapping(object->backing, address);
    mapping.offset = offset;
    mapping.size = hrr_round_up(size, HRR_PAGE);
    return operation == AMDGPU_VA_OP_MAP ? map_for_gpu(object, mapping) : -EINVAL;
}
