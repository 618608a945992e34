#include "runtime/interpose/libraries.h"

#include <string.h>

struct visit {
    bool (*function)(const struct hrr_library *library, void *context);
    void *context;
    size_t count;
};

static int describe(struct dl_phdr_info *info, size_t size, void *context)
{
    struct visit *visit = context;
    const char *path = info->dlpi_name ? info->dlpi_name : "";
    const char *slash = strrchr(path, '/');
    struct hrr_library library = {
        .index = visit->count,
        .path = path,
        .name = slash ? slash + 1 : path,
        .start = UINTPTR_MAX,
        .symbols.soname = "",
    };

    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_DYNAMIC)
            library.symbols = hrr_symbols_of(info->dlpi_addr, (const Elf64_Dyn *)start);
        if (segment->p_type == PT_LOAD && start < library.start)
            library.start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > library.end)
            library.end = start + segment->p_memsz;
    }
    if (!visit->function(&library, visit->context))
        return 1;
    visit->count++;
    return 0;
}

size_t hrr_libraries_visit(bool (*visit)(const struct hrr_library *library, void *context),
                           void *context)
{
    struct visit state = {visit, context, 0};

    dl_iterate_phdr(describe, &state);
    return state.count;
}

bool hrr_library_holds(const struct hrr_library *library, const void *address)
{
    return library->start <= (uintptr_t)address && (uintptr_t)address < library->end;
}

static bool lacks_address(const struct hrr_library *library, void *address)
{
    return !hrr_library_holds(library, address);
}

size_t hrr_libraries_index_of(const void *address)
{
    return hrr_libraries_visit(lacks_address, (void *)address);
}

size_t hrr_libraries_own_index(void)
{
    return hrr_libraries_index_of((const void *)hrr_libraries_own_index);
}

size_t hrr_libraries_count(void)
{
    return hrr_libraries_index_of(NULL);
}

bool hrr_library_is_hip(const struct hrr_library *library)
{
    return strstr(library->symbols.soname, "libamdhip64") != NULL;
}
