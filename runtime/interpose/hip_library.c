#include "runtime/interpose/hip_library.h"

#include "common/log.h"
#include "model/api/lookup.h"
#include "runtime/interpose/libraries.h"
#include "runtime/interpose/loader.h"
#include "runtime/settings.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

hrr_entry_point *_Atomic hrr_hip_functions[HRR_API_COUNT];

static pthread_mutex_t choosing = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_chosen;
static struct hrr_library chosen;
static size_t unknown_count;

struct search {
    const void *address;
    struct hrr_library library;
    bool found;
};

struct substitute {
    const char *name;
    size_t own_index;
    const char *path;
    hrr_entry_point *function;
};

static void keep_loaded(const char *path)
{
    hrr_loader_next()->open(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static bool keep_searching(const struct hrr_library *library, void *context)
{
    struct search *search = context;

    search->library = *library;
    search->found = hrr_library_is_hip(library) &&
                    (!search->address || hrr_library_holds(library, search->address));
    return !search->found;
}

static void do_nothing(void)
{
}

static void bind_functions(const struct hrr_symbols *symbols)
{
    for (size_t api = 0; api < HRR_API_COUNT; api++) {
        if (hrr_functions[api].traits & HRR_TRAIT_OWN)
            hrr_hip_functions[api] = do_nothing;
    }
    for (size_t i = 0; i < symbols->count; i++) {
        const char *name = hrr_symbols_export(symbols, i);

        if (!name || !hrr_symbol_looks_like_hip(name))
            continue;
        int api = hrr_function_find(name);
        if (api >= 0) {
            hrr_hip_functions[api] = (hrr_entry_point *)hrr_symbols_address(symbols, i);
        } else {
            hrr_log_debug("the runtime exports %s, which this build of hrr does not know", name);
            unknown_count++;
        }
    }
}

bool hrr_hip_find(const void *address)
{
    struct search search = {.address = address};

    if (is_chosen)
        return true;
    hrr_libraries_visit(keep_searching, &search);
    if (!search.found)
        return false;
    /* Reading them hides the variable that would start the runtime's own recorder. */
    hrr_settings();
    /* Outside our lock: a constructor, which holds the loader's, may be waiting for ours. */
    keep_loaded(search.library.path);

    pthread_mutex_lock(&choosing);
    if (!is_chosen) {
        chosen = search.library;
        bind_functions(&chosen.symbols);
        is_chosen = true;
    }
    pthread_mutex_unlock(&choosing);
    return true;
}

bool hrr_hip_holds(const void *address)
{
    return is_chosen && hrr_library_holds(&chosen, address);
}

bool hrr_hip_any_copy_holds(const void *address)
{
    struct search search = {.address = address};

    hrr_libraries_visit(keep_searching, &search);
    return search.found;
}

bool hrr_hip_exports_any_unknown(void)
{
    return is_chosen && unknown_count > 0;
}

bool hrr_hip_exports_unknown(const char *name)
{
    if (!hrr_hip_exports_any_unknown() || !hrr_symbol_looks_like_hip(name) ||
        hrr_function_find(name) >= 0)
        return false;
    for (size_t i = 0; i < chosen.symbols.count; i++) {
        const char *export = hrr_symbols_export(&chosen.symbols, i);

        if (export && strcmp(export, name) == 0)
            return true;
    }
    return false;
}

static bool lacks_substitute(const struct hrr_library *library, void *context)
{
    struct substitute *substitute = context;

    /* One that comes before us has called us, as the next in line. */
    if (library->index > substitute->own_index) {
        substitute->path = library->path;
        substitute->function =
            (hrr_entry_point *)hrr_symbols_find(&library->symbols, substitute->name);
    }
    return !substitute->function;
}

/* Not by RTLD_NEXT, which misses a library that was loaded privately. */
hrr_entry_point *hrr_hip_substitute(unsigned api)
{
    static hrr_entry_point *_Atomic known[HRR_API_COUNT];
    struct substitute substitute = {.name = hrr_functions[api].name};

    if (known[api])
        return known[api];
    substitute.own_index = hrr_libraries_own_index();
    hrr_libraries_visit(lacks_substitute, &substitute);
    if (substitute.function) {
        keep_loaded(substitute.path);
        known[api] = substitute.function;
    }
    return substitute.function;
}
