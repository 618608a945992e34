#include "softgpu/loader/layout.h"

#include <inttypes.h>
#include <string.h>

#define LARGEST_IMAGE (UINT64_C(1) << 40)

enum relocation_type {
    RELOCATE_NONE = 0,
    RELOCATE_LOW_HALF = 1,
    RELOCATE_HIGH_HALF = 2,
    RELOCATE_ABSOLUTE_64 = 3,
    RELOCATE_ABSOLUTE_32 = 6,
    RELOCATE_RELATIVE_64 = 13,
};

bool hrr_layout_measure(const struct hrr_elf *elf, uint64_t *size, struct hrr_error *error)
{
    if (elf->header.e_machine != EM_AMDGPU || elf->header.e_type != ET_DYN)
        return hrr_fail(error, HRR_ERROR_INVALID, "it is not linked code for an AMD GPU");
    *size = 0;
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        Elf64_Phdr segment = hrr_elf_segment(elf, i);

        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_filesz > segment.p_memsz || segment.p_memsz > LARGEST_IMAGE ||
            segment.p_vaddr > LARGEST_IMAGE)
            return hrr_fail(error, HRR_ERROR_INVALID,
                            "segment %zu has an impossible size or address", i);
        if (segment.p_vaddr + segment.p_memsz > *size)
            *size = segment.p_vaddr + segment.p_memsz;
    }
    return *size > 0 || hrr_fail(error, HRR_ERROR_INVALID, "it has no segment to load");
}

static bool find_address(const struct hrr_elf_symbols *symbols, size_t index,
                         const struct hrr_layout *layout, uint64_t *address,
                         struct hrr_error *error)
{
    *address = 0;
    if (index == STN_UNDEF)
        return true;
    if (index >= symbols->count)
        return hrr_fail(error, HRR_ERROR_INVALID, "a relocation names symbol %zu of %zu", index,
                        symbols->count);

    struct hrr_elf_symbol symbol = hrr_elf_symbol(symbols, index);
    if (symbol.entry.st_shndx != SHN_UNDEF) {
        *address = symbol.entry.st_value + (symbol.entry.st_shndx == SHN_ABS ? 0 : layout->address);
        return true;
    }
    const struct hrr_string_map_entry *external =
        hrr_string_map_find(layout->externals, symbol.name);
    if (external)
        *address = external->number;
    else if (ELF64_ST_BIND(symbol.entry.st_info) != STB_WEAK)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "the symbol %s is undefined", symbol.name);
    return true;
}

static bool patch(const struct hrr_layout *layout, uint64_t offset, uint64_t value, size_t width,
                  struct hrr_error *error)
{
    if (offset > layout->size || width > layout->size - offset)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "a relocation at 0x%" PRIx64 " lies outside its segments", offset);
    memcpy(layout->bytes + offset, &value, width);
    return true;
}

static bool relocate(const Elf64_Rela *relocation, const struct hrr_elf_symbols *symbols,
                     const struct hrr_layout *layout, struct hrr_error *error)
{
    uint64_t addend = (uint64_t)relocation->r_addend;
    uint64_t offset = relocation->r_offset;
    uint64_t symbol;

    if (!find_address(symbols, ELF64_R_SYM(relocation->r_info), layout, &symbol, error))
        return false;
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case RELOCATE_NONE:
        return true;
    case RELOCATE_LOW_HALF:
    case RELOCATE_ABSOLUTE_32:
        return patch(layout, offset, symbol + addend, sizeof(uint32_t), error);
    case RELOCATE_HIGH_HALF:
        return patch(layout, offset, (symbol + addend) >> 32, sizeof(uint32_t), error);
    case RELOCATE_ABSOLUTE_64:
        return patch(layout, offset, symbol + addend, sizeof(uint64_t), error);
    case RELOCATE_RELATIVE_64:
        return patch(layout, offset, layout->address + addend, sizeof(uint64_t), error);
    default:
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                        "relocations of type %" PRIu64 " are not supported",
                        ELF64_R_TYPE(relocation->r_info));
    }
}

static bool relocate_all(const struct hrr_elf *elf, const Elf64_Shdr *table,
                         const struct hrr_layout *layout, struct hrr_error *error)
{
    struct hrr_elf_symbols symbols = hrr_elf_symbols(elf, SHT_DYNSYM);
    Elf64_Rela relocation;

    for (size_t i = 0; i < table->sh_size / sizeof(relocation); i++) {
        memcpy(&relocation, elf->data + table->sh_offset + i * sizeof(relocation),
               sizeof(relocation));
        if (!relocate(&relocation, &symbols, layout, error))
            return false;
    }
    return true;
}

bool hrr_layout_fill(const struct hrr_elf *elf, const struct hrr_layout *layout,
                     struct hrr_error *error)
{
    memset(layout->bytes, 0, layout->size);
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        Elf64_Phdr segment = hrr_elf_segment(elf, i);

        if (segment.p_type == PT_LOAD && segment.p_filesz > 0)
            memcpy(layout->bytes + segment.p_vaddr, elf->data + segment.p_offset, segment.p_filesz);
    }
    for (size_t i = 0; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = hrr_elf_section(elf, i);

        /* Tables that are not loaded were the linker's, and have been applied. */
        if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC) &&
            !relocate_all(elf, &section, layout, error))
            return false;
    }
    return true;
}
