/* Gives our shims to a program that asks the runtime for its functions. */
#include "generated/hrr_api_args.h"
#include "generated/hrr_capture.h"
#include "runtime/dispatch.h"
#include "runtime/interpose/lookup.h"
#include "runtime/readable.h"

enum {
    LONGEST_NAME = 256
};

/* hipGetProcAddress and hipGetDriverEntryPoint, which both start with the name and the answer. */
void hrr_capture_hook_entry_point(struct hrr_capture_call *call)
{
    const struct hrr_args_hipGetProcAddress *arguments = call->arguments;
    size_t length = 0;

    hrr_capture_enter(call);
    hrr_capture_forward(call);
    if (call->succeeded && hrr_capture_readable(arguments->pfn, sizeof(void *)) &&
        hrr_readable_string(arguments->symbol, LONGEST_NAME, &length) && length < LONGEST_NAME) {
        void **answer = (void **)arguments->pfn;

        *answer = hrr_lookup_redirect(arguments->symbol, *answer);
    }
    hrr_capture_leave(call);
}
