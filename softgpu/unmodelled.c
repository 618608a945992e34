/*
 * HSA's calls about what the software GPU does not model. They must all exist, since some builds
 * of the runtime bind every import as they load. None reads its arguments.
 */
#include "common/log.h"
#include "softgpu/abi/system.h"

/* For a call that has its promised effect with nothing done. */
#define ACCEPT(name)                                                                               \
    HSA_EXPORT enum hsa_status name(void);                                                         \
    enum hsa_status name(void)                                                                     \
    {                                                                                              \
        return HSA_OK;                                                                             \
    }

#define REFUSE(name, feature)                                                                      \
    HSA_EXPORT enum hsa_status name(void);                                                         \
    enum hsa_status name(void)                                                                     \
    {                                                                                              \
        hrr_warn_once("the software GPU has no %s (%s)", feature, #name);                          \
        return HSA_FAILED;                                                                         \
    }

/* Memory is always coherent, and copies reach all of it. */
ACCEPT(hsa_amd_coherency_set_type)
ACCEPT(hsa_memory_register)
ACCEPT(hsa_memory_deregister)

/* Work is always timed. */
ACCEPT(hsa_amd_profiling_async_copy_enable)
ACCEPT(hsa_amd_profiling_set_profiler_enabled)

/* These change only how fast a queue runs. */
ACCEPT(hsa_amd_queue_cu_set_mask)
ACCEPT(hsa_amd_queue_set_priority)

/* Code is ready as soon as it is loaded. */
ACCEPT(hsa_executable_freeze)

/* We log and report faults ourselves. */
ACCEPT(hsa_amd_enable_logging)
ACCEPT(hsa_amd_register_system_event_handler)

REFUSE(hsa_amd_ais_file_read, "direct storage access")
REFUSE(hsa_amd_ais_file_write, "direct storage access")
REFUSE(hsa_amd_image_create, "graphics interoperation")
REFUSE(hsa_amd_interop_map_buffer, "graphics interoperation")
REFUSE(hsa_amd_interop_unmap_buffer, "graphics interoperation")
REFUSE(hsa_amd_portable_export_dmabuf, "dma-buf export")
REFUSE(hsa_ext_image_export, "image copies outside kernels")
REFUSE(hsa_ext_image_import, "image copies outside kernels")
