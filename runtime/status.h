/* The values of hipError_t that capture acts on. No release has changed one. */
#pragma once

#include "generated/hrr_api.h"
#include "model/api/type.h"
#include "runtime/call.h"

enum {
    HRR_STATUS_SUCCESS = 0,
    HRR_STATUS_INVALID_VALUE = 1,
    HRR_STATUS_NOT_READY = 600,
    HRR_STATUS_NOT_SUPPORTED = 801,
};

/* Whether the call neither starts the runtime nor touches the thread's last error. */
static inline bool hrr_call_is_inert(const struct hrr_capture_call *call)
{
    return !hrr_returns_status(call->signature) || call->api == HRR_API_hipDrvGetErrorName ||
           call->api == HRR_API_hipDrvGetErrorString;
}
