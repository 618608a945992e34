#include "model/api/lookup.h"

#include "generated/hrr_api.h"
#include "model/api/version.h"

#include <stdlib.h>
#include <string.h>

static int compare_name(const void *name, const void *function)
{
    return strcmp(name, ((const struct hrr_function *)function)->name);
}

int hrr_function_find(const char *symbol)
{
    const struct hrr_function *found =
        bsearch(symbol, hrr_functions, HRR_API_COUNT, sizeof(*found), compare_name);

    if (found)
        return (int)(found - hrr_functions);
    if (strncmp(symbol, "_Z", 2) != 0)
        return -1;
    for (int i = 0; i < HRR_API_COUNT; i++) {
        if (hrr_functions[i].mangled && strcmp(hrr_functions[i].mangled, symbol) == 0)
            return i;
    }
    return -1;
}

static bool is_older(const struct hrr_release *release, int runtime_version)
{
    int major = hrr_version_major(runtime_version);

    return release->major < major ||
           (release->major == major && release->minor < hrr_version_minor(runtime_version));
}

const struct hrr_release *hrr_release_for(int runtime_version)
{
    const struct hrr_release *release = hrr_releases;
    const struct hrr_release *newest = &hrr_releases[HRR_RELEASE_COUNT - 1];

    while (release < newest && is_older(release, runtime_version))
        release++;
    /* Layouts break between major versions, and only grow within one. */
    if (release > hrr_releases && release->major != hrr_version_major(runtime_version) &&
        release[-1].major == hrr_version_major(runtime_version))
        release--;
    return release;
}

bool hrr_release_is_newer(int runtime_version)
{
    return is_older(&hrr_releases[HRR_RELEASE_COUNT - 1], runtime_version);
}

const struct hrr_release *hrr_release_find(const char *name)
{
    for (size_t i = 0; i < HRR_RELEASE_COUNT; i++) {
        if (strcmp(hrr_releases[i].name, name) == 0)
            return &hrr_releases[i];
    }
    return NULL;
}

static const struct hrr_binding *find_binding(const char *role, const char *architecture)
{
    size_t length = strcspn(architecture, ":");

    for (const struct hrr_binding *binding = hrr_bindings; binding->role; binding++) {
        if (strcmp(binding->role, role) == 0 && strlen(binding->architecture) == length &&
            memcmp(binding->architecture, architecture, length) == 0)
            return binding;
    }
    return NULL;
}

bool hrr_function_is_bound(unsigned function, const char *role, const char *architecture)
{
    const struct hrr_binding *binding = find_binding(role, architecture);

    if (!binding)
        binding = find_binding(role, "default");
    for (size_t i = 0; binding && i < binding->function_count; i++) {
        if (binding->functions[i] == function ||
            binding->functions[i] == hrr_functions[function].base)
            return true;
    }
    return false;
}
