#include "playback/engine/hip.h"

#include "common/array.h"
#include "common/error.h"
#include "generated/hrr_invoke.h"
#include "model/api/lookup.h"
#include "model/api/type.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef void any_function(void);

static any_function *functions[HRR_API_COUNT];
static int version;
static const struct hrr_ordinals *ordinals; /* NULL while each GPU is the recorded one */
static _Thread_local struct hrr_own_calls own_calls;

bool hrr_hip_has(unsigned function)
{
    return functions[function] != NULL;
}

void (*hrr_hip_address(unsigned function))(void)
{
    return functions[function];
}

static void invoke(unsigned function, const void *arguments, union hrr_result *result)
{
    hrr_invokers[function](functions[function], arguments, result);
}

void hrr_hip_invoke(unsigned function, const void *arguments, union hrr_result *result)
{
    if (ordinals)
        hrr_ordinals_invoke(ordinals, invoke, function, (void *)arguments, result);
    else
        invoke(function, arguments, result);
}

void hrr_hip_map_devices(const struct hrr_ordinals *mapping)
{
    ordinals = mapping;
}

int32_t hrr_hip_call(unsigned function, const void *arguments)
{
    union hrr_result result = {.status = HRR_HIP_NOT_SUPPORTED};

    if (hrr_hip_has(function))
        hrr_hip_invoke(function, arguments, &result);
    own_calls.made++;
    own_calls.failed += result.status != HRR_HIP_SUCCESS;
    return result.status;
}

struct hrr_own_calls hrr_hip_own_calls(void)
{
    return own_calls;
}

static void *open_installed(unsigned preferred_major)
{
    const char *rocm = getenv("ROCM_PATH");
    char name[PATH_MAX];
    void *library;

    snprintf(name, sizeof name, "libamdhip64.so.%u", preferred_major);
    library = dlopen(name, RTLD_LAZY);
    if (!library)
        library = dlopen("libamdhip64.so", RTLD_LAZY);
    for (size_t i = HRR_RELEASE_COUNT; !library && i-- > 0;) {
        snprintf(name, sizeof name, "libamdhip64.so.%u", hrr_releases[i].major);
        library = dlopen(name, RTLD_LAZY);
    }
    snprintf(name, sizeof name, "%s/lib/libamdhip64.so", rocm ? rocm : "/opt/rocm");
    return library ? library : dlopen(name, RTLD_LAZY);
}

static void resolve_functions(void *library)
{
    for (size_t number = 0; number < HRR_API_COUNT; number++) {
        const struct hrr_function *function = &hrr_functions[number];
        void *symbol = dlsym(library, function->name);

        if (!symbol && function->mangled)
            symbol = dlsym(library, function->mangled);
        functions[number] = (any_function *)symbol;
    }
}

bool hrr_hip_load(const char *library, unsigned preferred_major, struct hrr_error *error)
{
    void *loaded = library ? dlopen(library, RTLD_LAZY) : open_installed(preferred_major);

    if (!loaded && library)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                        "cannot load the runtime: %s; if it needs a newer C library, give "
                        "--loader and --library-path too",
                        dlerror());
    if (!loaded)
        return hrr_fail(
            error, HRR_ERROR_NOT_FOUND,
            "no HIP runtime was found: install libamdhip64, or name one with --runtime");
    resolve_functions(loaded);
    if (HRR_HIP(hipRuntimeGetVersion, &version) != HRR_HIP_SUCCESS)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "%s is not a HIP runtime, since it gives no version: name a libamdhip64",
                        library ? library : "the installed libamdhip64");
    return true;
}

int hrr_hip_version(void)
{
    return version;
}

const char *hrr_hip_status_name(int32_t status)
{
    /* hipGetErrorName lacks some of the names that the headers have. */
    const struct hrr_signature *signature = &hrr_release_for(version)->signatures[HRR_API_hipInit];
    const struct hrr_enumerator *known = hrr_enumerator_by_value(signature->result->type, status);

    return known ? known->name : "an unknown error";
}

int hrr_capture_relax(void)
{
    int mode = HRR_CAPTURE_RELAXED;

    HRR_HIP(hipThreadExchangeStreamCaptureMode, (void *)&mode);
    return mode;
}

void hrr_capture_restore(int mode)
{
    if (mode != HRR_CAPTURE_RELAXED)
        HRR_HIP(hipThreadExchangeStreamCaptureMode, (void *)&mode);
}
