#include "runtime/window/keeper.h"

#include "archive/read/own_part.h"
#include "common/log.h"
#include "generated/hrr_api_args.h"
#include "generated/hrr_capture.h"
#include "generated/hrr_invoke.h"
#include "model/checkpoint/checkpoint.h"
#include "runtime/code/variable.h"
#include "runtime/devices.h"
#include "runtime/interpose/hip_library.h"
#include "runtime/memory/memory.h"
#include "runtime/session.h"
#include "runtime/settings.h"
#include "runtime/status.h"
#include "runtime/thread.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

static atomic_bool is_waiting;

/* All of these threads count as one in the archive. */
static uint32_t keeper_identity;

static int32_t call_unrecorded(unsigned function, const void *arguments)
{
    union hrr_result result = {.status = HRR_STATUS_NOT_SUPPORTED};

    if (hrr_hip_function(function))
        hrr_invokers[function](hrr_hip_function(function), arguments, &result);
    return result.status;
}

/* As the program would make it. */
static int32_t call_recorded(unsigned function, const void *arguments)
{
    union hrr_result result;

    hrr_invokers[function](hrr_capture_shims[function], arguments, &result);
    return result.status;
}

static void wait_for_devices(int32_t (*call)(unsigned function, const void *arguments))
{
    for (size_t i = 0; i < hrr_devices_used_count(); i++) {
        call(HRR_API_hipSetDevice, &(struct hrr_args_hipSetDevice){hrr_devices_used_at(i)});
        call(HRR_API_hipDeviceSynchronize, &(struct hrr_args_hipDeviceSynchronize){0});
    }
}

/* The runtime calls its own exports, which from now on pass as calls within a call. */
static void hide_calls(void)
{
    static struct hrr_capture_call outer;

    hrr_this_thread.call = &outer;
    hrr_this_thread.stack_in_use = UINTPTR_MAX;
}

static void *await_idle(void *context)
{
    hide_calls();
    wait_for_devices(call_unrecorded);
    is_waiting = false;
    return context;
}

bool hrr_keeper_await_idle(unsigned seconds)
{
    struct timespec limit;
    pthread_t thread;

    is_waiting = true;
    if (!hrr_thread_start(&thread, await_idle, NULL)) {
        is_waiting = false;
        return false;
    }
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += seconds;
    if (pthread_timedjoin_np(thread, NULL, &limit) == 0)
        return true;
    pthread_detach(thread);
    return false;
}

bool hrr_keeper_is_waiting(void)
{
    return is_waiting;
}

static uint64_t find_global(void *context, uint64_t module, const char *name, uint64_t size,
                            uint64_t *variable)
{
    const void *symbol = hrr_capture_global_named(module, name, variable);
    void *address = NULL;

    (void)context;
    (void)size;
    if (symbol)
        call_unrecorded(HRR_API_hipGetSymbolAddress,
                        &(struct hrr_args_hipGetSymbolAddress){(void *)&address, symbol});
    return (uintptr_t)address;
}

/* Uploads before the window went unseen, so the contents must tell what kernels can reach. */
static void expose_pointers(void *context, void *data, size_t size)
{
    (void)context;
    hrr_capture_memory_expose(data, size);
}

static bool is_watched(void *context, uint64_t address, struct hrr_watching *watching)
{
    (void)context;
    watching->copy = hrr_capture_memory_shadow(address, &watching->is_exposed);
    return watching->copy != NULL;
}

/* Each gap is noted once, so that the notes do not grow with the checkpoints. */
static void note_gap(const struct hrr_process *process, const char *what, bool is_certain)
{
    if (what && hrr_checkpoint_note_gap(hrr_capture_writer(), process, what) && is_certain)
        hrr_log_warning("a checkpoint cannot hold %s, so its replay may be inconclusive: if it is, "
                        "record from the start",
                        what);
}

struct keeping {
    enum hrr_checkpoint_kind kind;
    uint64_t generation;
};

static bool write_checkpoint(struct keeping *keeping, const struct hrr_process *process,
                             struct hrr_error *error)
{
    const struct hrr_gpu_access gpu = {
        .call = call_unrecorded,
        .find_global = find_global,
        .to_recorded = keeping->kind == HRR_CHECKPOINT_FIRST ? expose_pointers : NULL,
        .is_watched = is_watched,
    };
    struct hrr_writer *writer = hrr_capture_writer();
    struct hrr_script script = {0};
    struct hrr_inventory inventory;
    bool succeeded = hrr_inventory_take(&inventory, process, UINT64_MAX, error);

    /* Before a window, most calls leave no trace of their devices. */
    for (size_t i = 0; i < hrr_devices_used_count(); i++)
        hrr_inventory_add_device(&inventory, hrr_devices_used_at(i));
    if (succeeded) {
        struct hrr_stream *stream = hrr_writer_begin_generation(writer, &keeping->generation);

        hrr_this_thread.stream = NULL;
        hrr_gate_forget_streams();
        succeeded = hrr_script_join(&script, writer, stream, process, error);
    }
    if (succeeded) {
        hrr_checkpoint_write(&script, &inventory,
                             keeping->kind == HRR_CHECKPOINT_OBJECTS ? NULL : &gpu);
        note_gap(process, script.lack, true);
        note_gap(process, script.doubt, false);
    }
    hrr_script_close(&script, false, NULL);
    hrr_inventory_free(&inventory);
    return succeeded;
}

static void *keep(void *context)
{
    struct keeping *keeping = context;
    struct hrr_capture_thread *thread = &hrr_this_thread;
    struct hrr_process *process = NULL;
    struct hrr_error error;

    thread->window = (struct hrr_thread_window){.is_inside = true, .is_keeper = true};
    thread->identity = keeper_identity;
    /* The results of earlier work belong with its calls, which a reader may or may not have. */
    if (keeping->kind == HRR_CHECKPOINT_LATER)
        wait_for_devices(call_recorded);
    keeper_identity = thread->identity;
    hrr_stream_close(thread->stream);
    thread->stream = NULL;
    hide_calls();

    struct hrr_archive *archive = hrr_archive_open(hrr_settings()->path, 0, &error);
    if (archive)
        process = hrr_process_open_by_id(archive, hrr_writer_id(hrr_capture_writer()), &error);
    if (!process || !write_checkpoint(keeping, process, &error)) {
        hrr_fail_within(&error, "cannot take a checkpoint");
        hrr_capture_stop(&error);
    }
    hrr_process_close(process);
    hrr_archive_close(archive);
    return NULL;
}

uint64_t hrr_keeper_checkpoint(enum hrr_checkpoint_kind kind)
{
    struct keeping keeping = {kind, 0};
    struct hrr_error error;
    pthread_t thread;

    if (hrr_thread_start(&thread, keep, &keeping)) {
        pthread_join(thread, NULL);
    } else {
        hrr_fail_errno(&error, "cannot start a thread for a checkpoint");
        hrr_capture_stop(&error);
    }
    return keeping.generation;
}

void hrr_keeper_after_fork(void)
{
    is_waiting = false;
    keeper_identity = 0;
}
