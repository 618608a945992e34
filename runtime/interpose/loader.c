#include "runtime/interpose/loader.h"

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
