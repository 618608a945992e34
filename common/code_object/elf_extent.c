#include "common/code_object/elf_extent.h"

#include "common/code_object/elf.h"

#include <string.h>

static bool read_header(const struct hrr_span *span, Elf64_Ehdr *header, struct hrr_error *error)
{
    if (!hrr_span_require(span, 0, SELFMAG, "the ELF header", error))
        return false;
    if (!hrr_elf_has_magic(span->data, SELFMAG))
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "it is not an ELF file");
    if (!hrr_span_copy(span, 0, header, sizeof *header, "the ELF header", error))
        return false;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "it is not a 64-bit little-endian ELF file");
    if ((header->e_phnum && header->e_phentsize != sizeof(Elf64_Phdr)) ||
        (header->e_shnum && header->e_shentsize != sizeof(Elf64_Shdr)))
        return hrr_fail(error, HRR_ERROR_INVALID, "the ELF header gives a wrong entry size");
    if (header->e_phnum == PN_XNUM || (header->e_shnum == 0 && header->e_shoff != 0))
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "the ELF file has over 65,279 sections");
    return true;
}

/* A sum that overflows is beyond any span. */
static void reach(uint64_t *end, uint64_t offset, uint64_t size)
{
    uint64_t sum = size > UINT64_MAX - offset ? UINT64_MAX : offset + size;

    if (sum > *end)
        *end = sum;
}

bool hrr_elf_extent(const struct hrr_span *span, size_t *extent, struct hrr_error *error)
{
    struct hrr_elf elf = {.data = span->data};
    const Elf64_Ehdr *header = &elf.header;
    uint64_t end = sizeof *header;

    if (!read_header(span, &elf.header, error))
        return false;
    reach(&end, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
    reach(&end, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
    if (!hrr_span_require(span, 0, end, "the ELF file with its tables", error))
        return false;

    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment = hrr_elf_segment(&elf, i);
        reach(&end, segment.p_offset, segment.p_filesz);
    }
    for (size_t i = 0; i < header->e_shnum; i++) {
        Elf64_Shdr section = hrr_elf_section(&elf, i);
        if (section.sh_type != SHT_NOBITS)
            reach(&end, section.sh_offset, section.sh_size);
    }
    if (!hrr_span_require(span, 0, end, "the ELF file with its sections", error))
        return false;
    *extent = end;
    return true;
}
