#include "runtime/dispatch.h"

#include "archive/writer.h"
#include "generated/hrr_api.h"
#include "generated/hrr_capture.h"
#include "generated/hrr_invoke.h"
#include "model/api/type.h"
#include "runtime/caveat.h"
#include "runtime/code/loading.h"
#include "runtime/devices.h"
#include "runtime/interpose/hip_library.h"
#include "runtime/interpose/survey.h"
#include "runtime/last_error.h"
#include "runtime/lifecycle.h"
#include "runtime/memory/memory.h"
#include "runtime/plan_run.h"
#include "runtime/printed.h"
#include "runtime/routine.h"
#include "runtime/session.h"
#include "runtime/status.h"
#include "runtime/thread.h"
#include "runtime/window/ranges.h"
#include "runtime/window/window.h"

#include <errno.h>

static void invoke(unsigned api, const void *arguments, union hrr_result *result)
{
    hrr_entry_point *real = hrr_hip_function(api);

    if (!real)
        real = hrr_hip_substitute(api);
    if (real)
        hrr_invokers[api](real, arguments, result);
    else if (hrr_returns_status(&hrr_session_release->signatures[api]))
        *result = (union hrr_result){.status = HRR_STATUS_NOT_SUPPORTED};
    else
        *result = (union hrr_result){.words = {0}};
}

static bool is_recorded(const struct hrr_capture_call *call)
{
    /* The stream goes away if the runtime forks within the call. */
    return call->plan && call->thread->stream;
}

static bool is_local(const struct hrr_capture_call *call)
{
    return call->function->traits & HRR_TRAIT_LOCAL;
}

void hrr_capture_enter(struct hrr_capture_call *call)
{
    struct hrr_capture_thread *thread = call->thread;
    uint32_t traits = call->function->traits;

    if (!hrr_lifecycle_admit(call) || (hrr_window_is_used && !hrr_window_admit(call)) ||
        (!thread->stream && !hrr_thread_open_stream(thread)))
        return;
    call->plan = hrr_plan_of(call);
    if (!call->plan) {
        hrr_capture_out_of_memory();
        return;
    }
    hrr_survey_if_due();
    if (!thread->device_is_used && !(traits & (HRR_TRAIT_LOCAL | HRR_TRAIT_CHANGES_DEVICE)))
        thread->device_is_used = hrr_devices_use(call->device);

    call->encoder = hrr_stream_begin_entry(thread->stream, call->api, call->device, is_local(call));
    hrr_plan_run(call, call->plan->on_entry);
    if (is_local(call)) {
        hrr_stream_commit_entry(thread->stream);
        return;
    }
    if (call->function->effect == HRR_EFFECT_UNLOAD_MODULE)
        hrr_loading_forget(call);
    if (atomic_load_explicit(&hrr_ranges_are_used, memory_order_relaxed))
        hrr_ranges_attach(call);
    hrr_capture_memory_before(call);
    hrr_stream_commit_entry(thread->stream);
    if (call->observation)
        hrr_capture_memory_entered(call);
}

void hrr_capture_forward(struct hrr_capture_call *call)
{
    struct hrr_capture_thread *thread = call->thread;
    struct hrr_last_error *debt = &thread->last_error;

    errno = thread->program_errno;
    invoke(call->api, call->arguments, call->result);
    thread->program_errno = errno;
    /* The call may have unmapped memory. */
    thread->proven_count = 0;

    if (debt->owed || debt->owed_command)
        hrr_last_error_settle(debt, call);
    call->returned = true;
    call->succeeded =
        call->result->status == HRR_STATUS_SUCCESS || !hrr_returns_status(call->signature);
}

static const char *why_unreplayable(const struct hrr_capture_call *call)
{
    if (call->function->replay_class == HRR_CLASS_UNREPLAYABLE)
        return call->function->reason;
    return call->function->pending ? "replay has no code for it yet" : call->unreplayable;
}

void hrr_capture_leave(struct hrr_capture_call *call)
{
    struct hrr_capture_thread *thread = call->thread;

    if (!is_recorded(call))
        return;
    call->encoder = hrr_stream_begin_return(thread->stream);
    hrr_plan_run(call, call->succeeded ? call->plan->on_success : call->plan->on_failure);
    if (call->module || call->function->effect == HRR_EFFECT_FIND_KERNEL)
        hrr_loading_after(call);
    if (!is_local(call))
        hrr_capture_memory_after(call);
    if (call->function->effect)
        hrr_printed_attach(call);
    if (call->succeeded && why_unreplayable(call))
        hrr_caveat_unreplayable(call->function->name, why_unreplayable(call));
    hrr_stream_commit_return(thread->stream);
    /* A routine call would pass by the gate. */
    if (!hrr_window_is_used)
        hrr_routine_learn(call);
}

static __attribute__((noinline, flatten)) void record(struct hrr_capture_thread *thread,
                                                      unsigned function, void *arguments,
                                                      union hrr_result *result)
{
    /* With a member left out, gcc clears the whole with a slow string instruction. */
    struct hrr_capture_call call = {
        .api = function,
        .function = &hrr_functions[function],
        .signature = &hrr_session_release->signatures[function],
        .arguments = arguments,
        .result = result,
        .returned = false,
        .succeeded = false,
        .device = thread->device,
        .kernel = NULL,
        .encoder = NULL,
        .observation = NULL,
        .unreplayable = NULL,
        .module = NULL,
        .plan = NULL,
        .thread = thread,
    };
    thread->call = &call;
    thread->program_errno = errno;
    thread->proven_count = 0;
    if (!hrr_hip_function(function) && !(hrr_hip_find(NULL) && hrr_hip_function(function))) {
        hrr_capture_forward(&call);
    } else if (call.function->capture_hook) {
        hrr_capture_hooks[call.function->capture_hook](&call);
    } else {
        hrr_capture_enter(&call);
        hrr_capture_forward(&call);
        hrr_capture_leave(&call);
    }
    /* Before a window, the call may not be recorded. */
    if (call.succeeded && call.function->traits & HRR_TRAIT_CHANGES_DEVICE &&
        hrr_session_state == HRR_SESSION_RECORDING) {
        thread->device = hrr_devices_current(thread->device);
        thread->device_is_used = false;
    }
    if (thread->window.is_inside)
        hrr_window_leave(&call);
    thread->call = NULL;
    errno = thread->program_errno;
}

static __attribute__((noinline)) void record_new_return(struct hrr_capture_thread *thread)
{
    struct hrr_capture_call call = *thread->call;

    call.device = thread->device;
    thread->call = &call;
    thread->program_errno = errno;
    thread->proven_count = 0;
    hrr_capture_leave(&call);
    thread->call = NULL;
    errno = thread->program_errno;
}

void hrr_capture(unsigned function, void *arguments, union hrr_result *result)
{
    struct hrr_capture_thread *thread = &hrr_this_thread;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);

    /* The runtime calls its own exports. */
    if (thread->call && !hrr_thread_recover(thread, frame)) {
        invoke(function, arguments, result);
        return;
    }
    thread->frame = frame;
    thread->stack_in_use = hrr_thread_stack_from(thread, frame);
    if (hrr_window_lets_pass(thread, function)) {
        static struct hrr_capture_call unrecorded;

        thread->call = &unrecorded;
        invoke(function, arguments, result);
        thread->call = NULL;
        return;
    }
    switch (hrr_routine_make(thread, function, arguments, result)) {
    case HRR_ROUTINE_UNKNOWN:
        record(thread, function, arguments, result);
        break;
    case HRR_ROUTINE_DIFFERED:
        record_new_return(thread);
        break;
    case HRR_ROUTINE_RECORDED:
        thread->call = NULL;
        break;
    }
}
