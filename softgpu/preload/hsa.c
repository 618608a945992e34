/*
 * Calls from HIP to ROCr that we watch on their way. They save time and sharpen reports, and a
 * program that gets around them still runs.
 */
#include "common/file.h"
#include "common/hash.h"
#include "common/interpose.h"
#include "common/log.h"
#include "softgpu/driver/driver.h"
#include "softgpu/engine/queue.h"
#include "softgpu/engine/signal.h"
#include "softgpu/memory/space.h"

#include <hsa/hsa_ext_amd.h>
#include <stdio.h>

static void notice_store(hsa_signal_t signal)
{
    if (!hrr_driver_is_running())
        return;
    if (hrr_signal_memory(signal)->kind == AMD_SIGNAL_KIND_DOORBELL)
        hrr_queues_notice_work();
    else
        hrr_announce_change();
}

HRR_INTERPOSED void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value)
{
    HRR_NEXT_HSA(hsa_signal_store_screlease)(signal, value);
    notice_store(signal);
}

HRR_INTERPOSED void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value)
{
    HRR_NEXT_HSA(hsa_signal_store_relaxed)(signal, value);
    notice_store(signal);
}

/* An active wait spins, and so would take a core from the GPU that it waits for. */
HRR_INTERPOSED hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal,
                                                            hsa_signal_condition_t comparison,
                                                            hsa_signal_value_t operand,
                                                            uint64_t timeout_ns,
                                                            hsa_wait_state_t manner)
{
    struct hrr_condition condition = {signal, comparison, operand, 0};
    uint64_t deadline;

    if (hrr_driver_is_running() && !hrr_condition_holds(&condition)) {
        hrr_queues_notice_work();
        if (__builtin_add_overflow(hrr_now(), timeout_ns, &deadline))
            deadline = HRR_NEVER;
        if (manner == HSA_WAIT_STATE_ACTIVE &&
            !hrr_wait_until(hrr_condition_holds, &condition, deadline))
            timeout_ns = 0;
    }
    return HRR_NEXT_HSA(hsa_signal_wait_scacquire)(signal, comparison, operand, timeout_ns, manner);
}

/* The driver sees only the blocks that ROCr divides. */
HRR_INTERPOSED hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size,
                                                         uint32_t flags, void **memory)
{
    hsa_status_t status = HRR_NEXT_HSA(hsa_amd_memory_pool_allocate)(pool, size, flags, memory);

    if (status == HSA_STATUS_SUCCESS && hrr_driver_is_running())
        hrr_space_add_allocation((uintptr_t)*memory, size);
    return status;
}

HRR_INTERPOSED hsa_status_t hsa_amd_memory_pool_free(void *memory)
{
    if (hrr_driver_is_running())
        hrr_space_remove_allocation((uintptr_t)memory);
    return HRR_NEXT_HSA(hsa_amd_memory_pool_free)(memory);
}

static void dump_code(const void *bytes, size_t size)
{
    char path[sizeof(hrr_softgpu.dump_folder) + 64];
    struct hrr_error error;

    snprintf(path, sizeof(path), "%s/%s.co", hrr_softgpu.dump_folder,
             hrr_hash_format(hrr_hash_bytes(bytes, size)).text);
    if (!hrr_file_replace(path, bytes, size, 0666, &error))
        hrr_log_warning("%s", error.message);
}

HRR_INTERPOSED hsa_status_t hsa_code_object_reader_create_from_memory(
    const void *bytes, size_t size, hsa_code_object_reader_t *reader)
{
    if (bytes && hrr_softgpu.dump_folder[0])
        dump_code(bytes, size);
    return HRR_NEXT_HSA(hsa_code_object_reader_create_from_memory)(bytes, size, reader);
}
