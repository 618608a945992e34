#include "common/interpose.h"

#include <dlfcn.h>
#include <stddef.h>

void *hrr_next_definition(void *_Atomic *cache, const char *name, const char *soname)
{
    void *definition = *cache;

    if (definition)
        return definition;
    definition = dlsym(RTLD_NEXT, name);
    if (!definition && soname) {
        /* It stays open, since we keep a pointer into it. */
        void *library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);

        definition = library ? dlsym(library, name) : NULL;
    }
    *cache = definition;
    return definition;
}
