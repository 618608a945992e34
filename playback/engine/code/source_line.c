#include "playback/engine/code/source_line.h"

#include <elfutils/libdw.h>
#include <stdio.h>

/* Clang writes no table from addresses to units, so each unit is asked. */
static Dwarf_Line *find_line(Dwarf *dwarf, uint64_t address)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;

    while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0) {
        if (dwarf_haspc(&root, address) > 0)
            return dwarf_getsrc_die(&root, address);
    }
    return NULL;
}

bool hrr_source_line(void *object, size_t object_size, uint64_t address, char *text,
                     size_t text_size)
{
    Elf *elf = elf_version(EV_CURRENT) ? elf_memory(object, object_size) : NULL;
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_Line *line = dwarf ? find_line(dwarf, address) : NULL;
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0;
    bool is_found = file && dwarf_lineno(line, &number) == 0 && number > 0;

    if (is_found)
        snprintf(text, text_size, "%s:%d", file, number);
    dwarf_end(dwarf);
    elf_end(elf);
    return is_found;
}
