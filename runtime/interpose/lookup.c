#include "runtime/interpose/lookup.h"

#include "api/lookup.h"
#include "generated/hrr_api_args.h"
#include "generated/hrr_capture.h"
#include "runtime/call.h"
#include "runtime/interpose/hip_library.h"
#include "runtime/interpose/libraries.h"
#include "runtime/interpose/loader.h"
#include "runtime/interpose/survey.h"
#include "runtime/readable.h"

#include <errno.h>
#include <string.h>

enum {
    LONGEST_NAME = 256
};

static size_t own_index(void)
{
    return hrr_libraries_index_of((const void *)own_index);
}

static bool runtime_has(int api)
{
    return hrr_hip_find(NULL) && hrr_hip_function((unsigned)api);
}

bool hrr_lookup_is_ours(void *handle, const char *name, const void *caller)
{
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT)
        return true;

    int api = hrr_function_find(name);
    if (api < 0) {
        if (hrr_hip_find(NULL) && hrr_hip_exports_unknown(name))
            hrr_survey_report_unknown(name);
        return false;
    }
    /* The loader finds our shim by itself, except for one who asks for what comes after us. */
    return !runtime_has(api) ||
           (handle == RTLD_NEXT && hrr_libraries_index_of(caller) > own_index());
}

static void *ask_loader(void *handle, const char *name, const char *version)
{
    const struct hrr_loader *loader = hrr_loader_next();

    return version ? loader->versioned_symbol(handle, name, version) : loader->symbol(handle, name);
}

void *hrr_lookup_versioned_symbol(void *handle, const char *name, const char *version)
{
    int saved_errno = errno;
    int api = hrr_function_find(name);
    /* What comes next for the caller may be in its own scope, where our search would not look. */
    void *address = handle == RTLD_NEXT && api >= 0 && runtime_has(api)
                        ? (void *)hrr_capture_shims[api]
                        : ask_loader(handle, name, version);

    if (address && api >= 0 && hrr_libraries_index_of(address) == own_index()) {
        /* A shim with nothing behind it must not be found. This also sets dlerror. */
        if (!runtime_has(api))
            address = ask_loader(RTLD_NEXT, name, version);
    } else {
        address = hrr_hip_redirect(name, address);
    }
    errno = saved_errno;
    return address;
}

void *hrr_lookup_symbol(void *handle, const char *name)
{
    return hrr_lookup_versioned_symbol(handle, name, NULL);
}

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

        *answer = hrr_hip_redirect(arguments->symbol, *answer);
    }
    hrr_capture_leave(call);
}
