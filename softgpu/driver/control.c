/* The ioctls of our device files. */
#include "common/log.h"
#include "softgpu/driver/blocks.h"
#include "softgpu/driver/driver.h"
#include "softgpu/driver/sharing.h"
#include "softgpu/engine/events.h"
#include "softgpu/engine/queue.h"
#include "softgpu/memory/managed.h"

#include <drm/amdgpu_drm.h>
#include <errno.h>
#include <sys/mman.h>

#define APERTURE_SIZE (UINT64_C(1) << 32)
#define LOWEST_ADDRESS 0x1000000
#define HIGHEST_ADDRESS ((UINT64_C(1) << 47) - 1)

/* Requests grow from version to version, so only their kind and number count. */
#define NUMBER(request) ((request)&UINT16_MAX)

static int get_version(struct kfd_ioctl_get_version_args *request)
{
    *request = (struct kfd_ioctl_get_version_args){KFD_IOCTL_MAJOR_VERSION, HRR_KFD_MINOR_VERSION};
    return 0;
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *request)
{
    struct kfd_process_device_apertures *apertures =
        hrr_host_pointer(request->kfd_process_device_apertures_ptr);
    uint32_t count = (uint32_t)hrr_lesser(request->num_of_nodes, hrr_softgpu.gpus);

    for (uint32_t index = 0; index < count; index++) {
        apertures[index] = (struct kfd_process_device_apertures){
            .lds_base = HRR_ISA_SHARED_APERTURE,
            .lds_limit = HRR_ISA_SHARED_APERTURE + APERTURE_SIZE - 1,
            .scratch_base = HRR_ISA_PRIVATE_APERTURE,
            .scratch_limit = HRR_ISA_PRIVATE_APERTURE + APERTURE_SIZE - 1,
            .gpuvm_base = LOWEST_ADDRESS,
            .gpuvm_limit = HIGHEST_ADDRESS,
            .gpu_id = hrr_gpu_at(index)->id,
        };
    }
    request->num_of_nodes = count ? count : hrr_softgpu.gpus;
    return 0;
}

static int get_clocks(struct kfd_ioctl_get_clock_counters_args *request)
{
    request->gpu_clock_counter = hrr_gpu_ticks();
    request->cpu_clock_counter = hrr_clock_read_ns(CLOCK_MONOTONIC_RAW);
    request->system_clock_counter = hrr_clock_read_ns(CLOCK_BOOTTIME);
    request->system_clock_freq = HRR_NS_PER_SECOND;
    return 0;
}

/* ROCr lays out images by the register GB_ADDR_CONFIG: the numbers of pipes, banks and so on. */
static int get_tiling(struct kfd_ioctl_get_tile_config_args *request)
{
    request->num_tile_configs = 0;
    request->num_macro_tile_configs = 0;
    request->gb_addr_config = hrr_gpu_generation() == 9 ? 0x22014042 : 0x444;
    return 0;
}

static int get_free_memory(struct kfd_ioctl_get_available_memory_args *request)
{
    const struct hrr_gpu *gpu = hrr_gpu_by_id(request->gpu_id);

    if (!gpu)
        return EINVAL;
    request->available = hrr_softgpu.memory - gpu->memory_used;
    return 0;
}

/* A negative mode only asks. */
static int set_xnack(struct kfd_ioctl_set_xnack_mode_args *request)
{
    if (request->xnack_enabled > 0 && !hrr_softgpu.arch->has_features)
        return EPERM;
    if (request->xnack_enabled >= 0)
        hrr_softgpu.xnack = request->xnack_enabled;
    request->xnack_enabled = hrr_softgpu.xnack;
    return 0;
}

static int create_queue(struct kfd_ioctl_create_queue_args *request)
{
    const struct hrr_gpu *gpu = hrr_gpu_by_id(request->gpu_id);
    bool is_aql = request->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL;
    struct hrr_ring ring = {
        .format = is_aql ? &hrr_aql_format : &hrr_sdma_format,
        .bytes = hrr_host_pointer(request->ring_base_address),
        .size = request->ring_size,
        .read_index = hrr_host_pointer(request->read_pointer_address),
        .write_index = hrr_host_pointer(request->write_pointer_address),
    };
    struct hrr_error error;

    if (!gpu || request->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE ||
        __builtin_popcount(ring.size) != 1)
        return EINVAL;
    if (!hrr_queue_create(gpu, &ring, &request->queue_id, &error)) {
        hrr_log_error("cannot create a queue: %s", error.message);
        return ENOMEM;
    }
    request->doorbell_offset = HRR_DEVICE_OFFSET;
    return 0;
}

static int destroy_queue(const struct kfd_ioctl_destroy_queue_args *request)
{
    return hrr_queue_destroy(request->queue_id) ? 0 : EINVAL;
}

/* The first request brings the block that is to hold the mailboxes. */
static int create_event(struct kfd_ioctl_create_event_args *request)
{
    bool is_for_signal = request->event_type == KFD_IOC_EVENT_SIGNAL ||
                         request->event_type == KFD_IOC_EVENT_DEBUG_EVENT;

    if (request->event_page_offset) {
        struct hrr_backing *page = hrr_block_backing(request->event_page_offset);
        bool is_set = page && hrr_events_set_page(page);

        hrr_backing_release(page);
        if (!is_set)
            return EINVAL;
    }

    int failure = hrr_event_create(is_for_signal, request->auto_reset, &request->event_id);
    request->event_page_offset = is_for_signal ? HRR_DEVICE_OFFSET : 0;
    request->event_slot_index = request->event_id;
    request->event_trigger_data = request->event_id;
    return failure;
}

/* It also serves the request to unmap, which has the same fields. */
static int set_access(struct kfd_ioctl_map_memory_to_gpu_args *request, bool has_access)
{
    int failure =
        hrr_block_set_access(request->handle, hrr_host_pointer(request->device_ids_array_ptr),
                             request->n_devices, has_access);

    if (!failure)
        request->n_success = request->n_devices;
    return failure;
}

static int control_svm(struct kfd_ioctl_svm_args *request)
{
    struct hrr_extent pages = {request->start_addr, request->start_addr + request->size};

    if (request->size == 0 || request->size > HRR_LARGEST_SIZE || request->size % HRR_PAGE != 0)
        return EINVAL;
    /* That does nothing but fail if some page is not mapped. */
    if (msync(hrr_host_pointer(pages.start), request->size, MS_ASYNC) != 0)
        return EFAULT;
    if (hrr_space_overlaps(pages.start, request->size))
        return EADDRINUSE;
    if (request->op == KFD_IOCTL_SVM_OP_SET_ATTR)
        return hrr_managed_set(pages, request->attrs, request->nattr);
    return hrr_managed_get(pages, request->attrs, request->nattr);
}

static int get_mmap_offset(union drm_amdgpu_gem_mmap *request)
{
    request->out.addr_ptr = hrr_block_mmap_offset(request->in.handle);
    return 0;
}

int hrr_device_control(unsigned long request, void *arguments)
{
    const struct kfd_ioctl_set_event_args *event = arguments;

    if (!hrr_driver_is_running())
        return EBADF;
    switch (NUMBER(request)) {
    case NUMBER(AMDKFD_IOC_GET_VERSION):
        return get_version(arguments);
    case NUMBER(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
        return get_apertures(arguments);
    case NUMBER(AMDKFD_IOC_GET_CLOCK_COUNTERS):
        return get_clocks(arguments);
    case NUMBER(AMDKFD_IOC_GET_TILE_CONFIG):
        return get_tiling(arguments);
    case NUMBER(AMDKFD_IOC_AVAILABLE_MEMORY):
        return get_free_memory(arguments);
    case NUMBER(AMDKFD_IOC_SET_XNACK_MODE):
        return set_xnack(arguments);

    case NUMBER(AMDKFD_IOC_CREATE_QUEUE):
        return create_queue(arguments);
    case NUMBER(AMDKFD_IOC_DESTROY_QUEUE):
        return destroy_queue(arguments);

    case NUMBER(AMDKFD_IOC_CREATE_EVENT):
        return create_event(arguments);
    case NUMBER(AMDKFD_IOC_DESTROY_EVENT):
        return hrr_event_destroy(event->event_id);
    case NUMBER(AMDKFD_IOC_SET_EVENT):
        hrr_announce_change();
        return hrr_event_set(event->event_id);
    case NUMBER(AMDKFD_IOC_RESET_EVENT):
        return hrr_event_reset(event->event_id);
    case NUMBER(AMDKFD_IOC_WAIT_EVENTS):
        hrr_queues_notice_work();
        return hrr_events_wait(arguments);

    case NUMBER(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
        return hrr_block_allocate(arguments);
    case NUMBER(AMDKFD_IOC_FREE_MEMORY_OF_GPU):
        return hrr_block_free(((struct kfd_ioctl_free_memory_of_gpu_args *)arguments)->handle);
    case NUMBER(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
        return set_access(arguments, true);
    case NUMBER(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU):
        return set_access(arguments, false);
    case NUMBER(AMDKFD_IOC_SVM):
        return control_svm(arguments);
    case NUMBER(DRM_IOCTL_AMDGPU_GEM_MMAP):
        return get_mmap_offset(arguments);

    case NUMBER(HRR_KFD_EXPORT_DMABUF):
        return hrr_dmabuf_export(arguments);
    case NUMBER(AMDKFD_IOC_GET_DMABUF_INFO):
        return hrr_dmabuf_describe(arguments);
    case NUMBER(AMDKFD_IOC_IMPORT_DMABUF):
        return hrr_dmabuf_import(arguments);
    case NUMBER(HRR_KFD_IPC_EXPORT):
        return hrr_ipc_export(arguments);
    case NUMBER(HRR_KFD_IPC_IMPORT):
        return hrr_ipc_import(arguments);

    /* We have no caches or priorities, and the interpreter has its own scratch, traps and barrier.
     */
    case NUMBER(AMDKFD_IOC_ACQUIRE_VM):
    case NUMBER(AMDKFD_IOC_SET_MEMORY_POLICY):
    case NUMBER(AMDKFD_IOC_UPDATE_QUEUE):
    case NUMBER(AMDKFD_IOC_SET_CU_MASK):
    case NUMBER(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
    case NUMBER(AMDKFD_IOC_SET_TRAP_HANDLER):
    case NUMBER(AMDKFD_IOC_ALLOC_QUEUE_GWS):
        return 0;
    default:
        hrr_log_debug("the driver lacks the ioctl 0x%lx", request);
        return ENOTTY;
    }
}
