#include "runtime/interpose/lookup.h"

#include "generated/hrr_capture.h"
#include "model/api/lookup.h"
#include "runtime/interpose/hip_library.h"
#include "runtime/interpose/libraries.h"
#include "runtime/interpose/loader.h"
#include "runtime/interpose/survey.h"
#include "runtime/window/ranges.h"

#include <errno.h>

/* Our own functions can be found before any runtime is loaded. */
static bool is_available(int api)
{
    return hrr_functions[api].traits & HRR_TRAIT_OWN ||
           (hrr_hip_find(NULL) && hrr_hip_function((unsigned)api));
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
    return !is_available(api) ||
           (handle == RTLD_NEXT && hrr_libraries_index_of(caller) > hrr_libraries_own_index());
}

/* By address, since hipGetProcAddress may answer with a function of another name. */
static int function_at(const char *name, const void *address)
{
    int named = hrr_function_find(name);

    /* The two symbols of a mangled function may have different addresses. */
    if (named >= 0 && (hrr_functions[named].mangled || (void *)hrr_hip_functions[named] == address))
        return named;
    for (int api = 0; api < HRR_API_COUNT; api++) {
        if ((void *)hrr_hip_functions[api] == address)
            return api;
    }
    return -1;
}

void *hrr_lookup_redirect(const char *name, void *address)
{
    if (!address)
        return NULL;
    if (hrr_hip_find(address) && hrr_hip_holds(address)) {
        int api = function_at(name, address);

        if (api >= 0)
            return (void *)hrr_capture_shims[api];
        hrr_survey_report_unknown(name);
    } else if (hrr_hip_any_copy_holds(address)) {
        hrr_survey_report_second_copy();
    }
    return hrr_ranges_redirect(name, address);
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
    void *address = handle == RTLD_NEXT && api >= 0 && is_available(api)
                        ? (void *)hrr_capture_shims[api]
                        : ask_loader(handle, name, version);

    if (address && api >= 0 && hrr_libraries_index_of(address) == hrr_libraries_own_index()) {
        /* A shim with nothing behind it must not be found. This also sets dlerror. */
        if (!is_available(api))
            address = ask_loader(RTLD_NEXT, name, version);
    } else {
        address = hrr_lookup_redirect(name, address);
    }
    errno = saved_errno;
    return address;
}

void *hrr_lookup_symbol(void *handle, const char *name)
{
    return hrr_lookup_versioned_symbol(handle, name, NULL);
}
