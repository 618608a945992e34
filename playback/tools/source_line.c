/* libdw is loaded only when a line is wanted, so that replay runs on machines without it. */
#include "playback/tools/source_line.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <stdio.h>

#define LIBDW(function) ((__typeof__(&(function)))dlsym(library, #function))

/* Clang writes no table from addresses to units, so each unit is asked. */
static Dwarf_Line *find_line(void *library, Dwarf *dwarf, uint64_t address)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;

    while (LIBDW(dwarf_get_units)(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0) {
        if (LIBDW(dwarf_haspc)(&root, address) > 0)
            return LIBDW(dwarf_getsrc_die)(&root, address);
    }
    return NULL;
}

bool hrr_source_line(void *object, size_t object_size, uint64_t address, char *text,
                     size_t text_size)
{
    void *library = dlopen("libdw.so.1", RTLD_LAZY);
    int number = 0;

    /* This is the newest of the functions that are used. */
    if (!library || !LIBDW(dwarf_get_units))
        return false;
    LIBDW(elf_version)(EV_CURRENT);

    Elf *elf = LIBDW(elf_memory)(object, object_size);
    Dwarf *dwarf = elf ? LIBDW(dwarf_begin_elf)(elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_Line *line = dwarf ? find_line(library, dwarf, address) : NULL;
    const char *file = line ? LIBDW(dwarf_linesrc)(line, NULL, NULL) : NULL;
    bool is_found = file && LIBDW(dwarf_lineno)(line, &number) == 0 && number > 0;

    if (is_found)
        snprintf(text, text_size, "%s:%d", file, number);
    LIBDW(dwarf_end)(dwarf);
    LIBDW(elf_end)(elf);
    return is_found;
}
