#include "runtime/last_error.h"

#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "generated/hrr_invoke.h"
#include "runtime/interpose/hip_library.h"
#include "runtime/session.h"
#include "runtime/status.h"
#include "runtime/thread.h"

enum {
    FIRST_STICKY_MAJOR = 7
};

static bool errors_are_sticky(void)
{
    return hrr_capture_release()->major >= FIRST_STICKY_MAJOR;
}

static int call_runtime(unsigned api, const void *arguments)
{
    hrr_entry_point *real = hrr_hip_function(api);
    union hrr_result result = {.status = HRR_STATUS_NOT_SUPPORTED};

    if (real)
        hrr_invokers[api](real, arguments, &result);
    return result.status;
}

static void owe(struct hrr_last_error *debt, int destroyed)
{
    if (errors_are_sticky()) {
        debt->owed = destroyed;
        return;
    }
    if (!debt->owed || destroyed != HRR_STATUS_INVALID_VALUE)
        debt->owed = destroyed;
    call_runtime(HRR_API_hipGetDevice, &(struct hrr_args_hipGetDevice){NULL});
}

int hrr_capture_ask(unsigned api, const void *arguments)
{
    struct hrr_capture_thread *thread = &hrr_this_thread;
    const struct hrr_capture_call *call = thread->call;
    int before = call_runtime(HRR_API_hipPeekAtLastError, NULL);
    int status = call_runtime(api, arguments);

    if (call_runtime(HRR_API_hipPeekAtLastError, NULL) != before) {
        call_runtime(HRR_API_hipGetLastError, NULL);
        if (before != HRR_STATUS_SUCCESS)
            owe(&thread->last_error, before);
    }
    if (call && call->returned && !call->succeeded && errors_are_sticky())
        thread->last_error.owed_command = call->result->status;
    return status;
}

static void pay(int *owed, struct hrr_capture_call *call)
{
    if (*owed != HRR_STATUS_SUCCESS)
        call->result->status = *owed;
    if (call->api != HRR_API_hipPeekAtLastError)
        *owed = HRR_STATUS_SUCCESS;
}

static void settle_sticky(struct hrr_last_error *debt, struct hrr_capture_call *call)
{
    int status = call->result->status;

    if (call->api == HRR_API_hipExtGetLastError) {
        pay(&debt->owed_command, call);
    } else if (call->function->traits & HRR_TRAIT_LAST_ERROR) {
        pay(&debt->owed, call);
    } else {
        debt->owed_command = HRR_STATUS_SUCCESS;
        if (status != HRR_STATUS_SUCCESS && status != HRR_STATUS_NOT_READY)
            debt->owed = HRR_STATUS_SUCCESS;
    }
}

void hrr_last_error_settle(struct hrr_last_error *debt, struct hrr_capture_call *call)
{
    bool reads_error = call->function->traits & HRR_TRAIT_LAST_ERROR;
    bool is_like_stand_in = call->result->status == HRR_STATUS_INVALID_VALUE;

    if (hrr_call_is_inert(call))
        return;
    if (errors_are_sticky())
        settle_sticky(debt, call);
    else if (reads_error && is_like_stand_in)
        pay(&debt->owed, call);
    else if (reads_error || is_like_stand_in)
        debt->owed = HRR_STATUS_SUCCESS;
}
