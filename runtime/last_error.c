#include "runtime/last_error.h"

#include "generated/hrr_api.h"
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

int hrr_capture_ask(unsigned api, const void *arguments)
{
    struct hrr_capture_thread *thread = &hrr_this_thread;
    const struct hrr_capture_call *call = thread->call;
    int before = call_runtime(HRR_API_hipPeekAtLastError, NULL);
    int status = call_runtime(api, arguments);

    if (call_runtime(HRR_API_hipPeekAtLastError, NULL) != before) {
        call_runtime(HRR_API_hipGetLastError, NULL);
        if (before != HRR_STATUS_SUCCESS)
            thread->last_error.owed = before;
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

void hrr_last_error_settle(struct hrr_last_error *debt, struct hrr_capture_call *call)
{
    bool sticky = errors_are_sticky();
    int status = call->result->status;

    if (hrr_call_is_inert(call))
        return;
    if (sticky && call->api == HRR_API_hipExtGetLastError) {
        pay(&debt->owed_command, call);
    } else if (call->function->traits & HRR_TRAIT_LAST_ERROR) {
        pay(&debt->owed, call);
    } else {
        debt->owed_command = HRR_STATUS_SUCCESS;
        if (!sticky || (status != HRR_STATUS_SUCCESS && status != HRR_STATUS_NOT_READY))
            debt->owed = HRR_STATUS_SUCCESS;
    }
}
