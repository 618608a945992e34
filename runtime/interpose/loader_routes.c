/* Runs for every lookup in the process, the earliest included, so others' take the short way. */
#include "runtime/interpose/loader_routes.h"

#include "runtime/interpose/loader.h"
#include "runtime/interpose/lookup.h"
#include "runtime/interpose/survey.h"
#include "runtime/interpose/symbols.h"

static void announce_load(Lmid_t space, const char *path, int flags)
{
    if (path && !(flags & RTLD_NOLOAD))
        hrr_survey_before_load((flags & RTLD_DEEPBIND) != 0, space != LM_ID_BASE);
}

void *hrr_loader_route_dlopen(const char *path, int flags)
{
    announce_load(LM_ID_BASE, path, flags);
    return (void *)hrr_loader_next()->open;
}

void *hrr_loader_route_dlmopen(Lmid_t space, const char *path, int flags)
{
    announce_load(space, path, flags);
    return (void *)hrr_loader_next()->open_in;
}

static bool concerns_us(void *handle, const char *name, const void *caller)
{
    if (hrr_survey_own_load || hrr_survey_latest_load)
        hrr_survey_after_load();
    return name && hrr_symbol_looks_like_hip(name) && hrr_lookup_is_ours(handle, name, caller);
}

void *hrr_loader_route_dlsym(void *handle, const char *name, const void *unused, const void *caller)
{
    (void)unused;
    return concerns_us(handle, name, caller) ? (void *)hrr_lookup_symbol
                                             : (void *)hrr_loader_next()->symbol;
}

void *hrr_loader_route_dlvsym(void *handle, const char *name, const char *version,
                              const void *caller)
{
    (void)version;
    return concerns_us(handle, name, caller) ? (void *)hrr_lookup_versioned_symbol
                                             : (void *)hrr_loader_next()->versioned_symbol;
}
