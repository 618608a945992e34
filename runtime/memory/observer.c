#include "runtime/memory/observer.h"

#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "model/api/leaves.h"
#include "runtime/last_error.h"
#include "runtime/readable.h"
#include "runtime/session.h"

#include <stdlib.h>

void hrr_observer_lock(struct hrr_observer *observer)
{
    hrr_lock(&observer->lock);
}

void hrr_observer_unlock(struct hrr_observer *observer)
{
    atomic_store_explicit(&observer->active, !hrr_host_is_quiet(&observer->host),
                          memory_order_release);
    hrr_unlock(&observer->lock);
}

struct hrr_observation *hrr_observation_of(struct hrr_capture_call *call)
{
    if (!call->memory_state)
        call->memory_state = calloc(1, sizeof(struct hrr_observation));
    if (!call->memory_state)
        hrr_capture_out_of_memory();
    return call->memory_state;
}

uint64_t hrr_observed_value(const struct hrr_capture_call *call, unsigned role, uint64_t otherwise)
{
    /* The runtime has just read or written the arguments of a call that succeeded. */
    hrr_readable *readable = call->returned && call->succeeded ? NULL : hrr_capture_readable;
    return hrr_leaf_load(
        hrr_leaf_by_role(call->signature->arguments, call->arguments, readable, role), otherwise);
}

bool hrr_observed_stream(const struct hrr_capture_call *call, struct hrr_stream_name *stream)
{
    struct hrr_operation operation = {
        .meaning = hrr_meaning_of(call->api, hrr_capture_release()),
        .caller = &(struct hrr_caller){0},
        .arguments = call->arguments,
        .readable = call->succeeded ? NULL : hrr_capture_readable,
        .returned = call->succeeded,
    };
    hrr_operation_read(&operation);
    *stream = (struct hrr_stream_name){operation.stream, call->device};
    return operation.names_stream && !(call->function->traits & HRR_TRAIT_CONFIGURED);
}

bool hrr_observed_capture(const struct hrr_observer *observer, struct hrr_stream_name stream,
                          uint64_t *node)
{
    if (stream.handle == 0 || atomic_load(&observer->captures) == 0)
        return false;
    int status = 0;
    unsigned long long id;
    void *graph = NULL;
    void *const *newest = NULL;
    size_t count = 0;
    struct hrr_args_hipStreamGetCaptureInfo_v2 question = {
        .stream = (void *)(uintptr_t)stream.handle,
        .captureStatus_out = (void *)&status,
        .id_out = (void *)&id,
        .graph_out = (void *)&graph,
        .dependencies_out = (void *)&newest,
        .numDependencies_out = (void *)&count,
    };
    if (hrr_capture_ask(HRR_API_hipStreamGetCaptureInfo_v2, &question) != 0 || status == 0)
        return false;
    if (node)
        *node = newest && count == 1 ? (uintptr_t)newest[0] : 0;
    return true;
}
