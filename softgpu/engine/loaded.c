#include "softgpu/engine/loaded.h"

#include "common/arithmetic.h"

#include <string.h>

#define KERNEL_SUFFIX ".kd"

static bool read_at(struct hrr_loaded code, uint64_t offset, void *value, size_t size)
{
    if (offset > code.size || size > code.size - offset)
        return false;
    memcpy(value, code.bytes + offset, size);
    return true;
}

static bool read_segment(struct hrr_loaded code, size_t index, Elf64_Phdr *segment)
{
    Elf64_Ehdr header;

    return read_at(code, 0, &header, sizeof(header)) && hrr_elf_has_magic(code.bytes, code.size) &&
           header.e_machine == EM_AMDGPU && index < header.e_phnum &&
           read_at(code, header.e_phoff + index * sizeof(*segment), segment, sizeof(*segment));
}

uint64_t hrr_loaded_extent(struct hrr_loaded memory)
{
    Elf64_Phdr segment;
    uint64_t extent = 0;

    for (size_t i = 0; read_segment(memory, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            extent = hrr_greater(extent, segment.p_vaddr + segment.p_memsz);
    }
    return extent <= memory.size ? extent : 0;
}

/* Empty if there is none. */
static struct hrr_loaded find_segment(struct hrr_loaded code, uint32_t type)
{
    Elf64_Phdr segment;

    for (size_t i = 0; read_segment(code, i, &segment); i++) {
        if (segment.p_type == type && segment.p_vaddr <= code.size &&
            segment.p_filesz <= code.size - segment.p_vaddr)
            return (struct hrr_loaded){code.bytes + segment.p_vaddr, segment.p_filesz};
    }
    return (struct hrr_loaded){0};
}

static uint64_t dynamic_value(struct hrr_loaded code, int64_t tag)
{
    struct hrr_loaded table = find_segment(code, PT_DYNAMIC);
    Elf64_Dyn entry;

    for (uint64_t at = 0; read_at(table, at, &entry, sizeof(entry)); at += sizeof(entry)) {
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    }
    return 0;
}

/* Section headers are not loaded, so nothing counts the symbols. They end before their names. */
const char *hrr_loaded_kernel_name(struct hrr_loaded code, uint64_t offset, size_t *length)
{
    uint64_t names = hrr_lesser(dynamic_value(code, DT_STRTAB), code.size);
    size_t suffix_length = strlen(KERNEL_SUFFIX);
    Elf64_Sym symbol;

    for (uint64_t at = dynamic_value(code, DT_SYMTAB);
         at < names && read_at(code, at, &symbol, sizeof(symbol)); at += sizeof(symbol)) {
        if (symbol.st_value != offset || symbol.st_name >= code.size - names)
            continue;

        const char *name = (const char *)code.bytes + names + symbol.st_name;
        size_t full_length = strnlen(name, code.size - names - symbol.st_name);
        *length = full_length - suffix_length;
        if (full_length > suffix_length &&
            memcmp(name + *length, KERNEL_SUFFIX, suffix_length) == 0)
            return name;
    }
    *length = 0;
    return "";
}

/* The metadata is the first note. */
struct hrr_metadata *hrr_loaded_metadata(struct hrr_loaded code)
{
    struct hrr_loaded notes = find_segment(code, PT_NOTE);
    Elf64_Nhdr note;

    if (!read_at(notes, 0, &note, sizeof(note)))
        return NULL;

    uint64_t start = sizeof(note) + hrr_round_up(note.n_namesz, sizeof(uint32_t));
    if (start + note.n_descsz > notes.size)
        return NULL;
    return hrr_metadata_parse(notes.bytes + start, note.n_descsz, NULL);
}
