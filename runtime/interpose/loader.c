/* Runs for every lookup in the process, the earliest included, so others' take the short way. */
#include "runtime/interpose/loader.h"

#include "runtime/interpose/lookup.h"
#include "runtime/interpose/survey.h"
#include "runtime/interpose/symbols.h"

#include <stdatomic.h>

static struct hrr_loader next;
static atomic_bool next_is_known;

const struct hrr_loader *hrr_loader_next(void)
{
    if (!next_is_known) {
        void *(*find)(void *, const char *) = hrr_symbols_find_in_libc("dlsym");

        next.open = find(RTLD_NEXT, "dlopen");
        next.open_in = find(RTLD_NEXT, "dlmopen");
        next.symbol = find(RTLD_NEXT, "dlsym");
        next.versioned_symbol = find(RTLD_NEXT, "dlvsym");
        next_is_known = true;
    }
    return &next;
}

/* Before the program has threads, and before it has a dlerror that this would clear. */
__attribute__((constructor)) static void find_next(void)
{
    hrr_loader_next();
}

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
    if (hrr_survey_load_is_unchecked)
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
