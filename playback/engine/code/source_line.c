#include "playback/engine/code/source_line.h"

#include "playback/engine/code/code.h"
#include "playback/engine/code/store.h"
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct file_and_line {
    const char *file;
    Dwarf_Word line;
};

/* People know __syncthreads() or atomicAdd() by the line that calls it. */
static bool is_worth_naming(struct file_and_line place)
{
    return place.file && place.line > 0 && !strstr(place.file, "/include/hip/") &&
           !strstr(place.file, "/include/c++/") && !strstr(place.file, "/clang/");
}

/* Goes down through the inlined functions that hold `address`, and notes where each was called. */
static void find_caller(Dwarf_Die *scope, Dwarf_Files *files, uint64_t address,
                        struct file_and_line *caller)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file;
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        struct file_and_line call = {NULL, 0};

        if (dwarf_tag(&child) != DW_TAG_namespace && dwarf_haspc(&child, address) <= 0)
            continue;
        if (dwarf_formudata(dwarf_attr(&child, DW_AT_call_file, &attribute), &file) == 0 &&
            dwarf_formudata(dwarf_attr(&child, DW_AT_call_line, &attribute), &call.line) == 0)
            call.file = dwarf_filesrc(files, file, NULL, NULL);
        if (is_worth_naming(call))
            *caller = call;
        find_caller(&child, files, address, caller);
    }
}

/* Clang writes no table from addresses to units, so each unit is asked. */
static struct file_and_line find_line(Dwarf *dwarf, uint64_t address)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Files *files;
    Dwarf_Die root;
    int number = 0;

    while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0) {
        Dwarf_Line *line =
            dwarf_haspc(&root, address) > 0 ? dwarf_getsrc_die(&root, address) : NULL;

        if (!line || dwarf_lineno(line, &number) != 0)
            continue;
        struct file_and_line place = {dwarf_linesrc(line, NULL, NULL), (Dwarf_Word)number};
        if (!is_worth_naming(place) && dwarf_getsrcfiles(&root, &files, NULL) == 0)
            find_caller(&root, files, address, &place);
        return place;
    }
    return (struct file_and_line){NULL, 0};
}

/* What it returns holds on to the code object for good. */
static Dwarf *open_lines(const struct hrr_code *code, uint64_t kernel, int device)
{
    struct hrr_kernel_code found;

    if (!hrr_code_of_kernel(code, kernel, device, &found, NULL))
        return NULL;

    Elf *elf =
        found.is_certain && elf_version(EV_CURRENT) ? elf_memory(found.bytes, found.size) : NULL;
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf) {
        elf_end(elf);
        free(found.bytes);
    }
    return dwarf;
}

struct hrr_source_line hrr_source_line(struct hrr_code *code, uint64_t kernel, int device,
                                       uint64_t offset)
{
    uint64_t key = kernel << 16 ^ (uint16_t)device;
    struct hrr_source_line found = {""};
    struct file_and_line place = {NULL, 0};

    pthread_mutex_lock(&code->lines_lock);
    struct hrr_map_entry *entry = hrr_map_find(&code->lines, key);
    if (!entry && (entry = hrr_map_insert(&code->lines, key)))
        entry->pointer = open_lines(code, kernel, device);
    if (entry && entry->pointer)
        place = find_line(entry->pointer, offset);
    if (place.file && place.line > 0)
        snprintf(found.text, sizeof found.text, "%s:%u", place.file, (unsigned)place.line);
    pthread_mutex_unlock(&code->lines_lock);
    return found;
}
