#include "common/code_object/strip.h"

#include "common/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 8,
    LARGEST_ALIGNMENT = 4096
};

struct copy {
    const struct hrr_elf *elf;
    struct hrr_buffer *out;
    size_t start;    /* of the file within `out` */
    uint64_t fixed;  /* bytes up to here keep their offsets */
    uint64_t budget; /* sections that overlap would otherwise multiply the file */
};

static bool is_private(const struct hrr_elf *elf, const Elf64_Shdr *section)
{
    static const char *const prefixes[] = {".debug", ".zdebug", ".rela.debug", ".comment"};
    const char *name = hrr_elf_section_name(elf, section);

    for (size_t i = 0; !(section->sh_flags & SHF_ALLOC) && i < HRR_COUNT(prefixes); i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

static uint64_t end_of_segments(const struct hrr_elf *elf)
{
    uint64_t end = elf->header.e_phoff + elf->header.e_phnum * sizeof(Elf64_Phdr);

    if (end < sizeof elf->header)
        end = sizeof elf->header;
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        Elf64_Phdr segment = hrr_elf_segment(elf, i);
        if (segment.p_offset + segment.p_filesz > end)
            end = segment.p_offset + segment.p_filesz;
    }
    return end;
}

/* Returns the offset in the new file. */
static uint64_t append_aligned(struct copy *copy, const void *data, size_t size, uint64_t alignment)
{
    static const uint8_t zeros[LARGEST_ALIGNMENT];
    uint64_t offset = copy->out->size - copy->start;

    if (alignment == 0 || alignment > LARGEST_ALIGNMENT)
        alignment = ALIGNMENT;
    size_t padding = (alignment - offset % alignment) % alignment;
    hrr_buffer_append(copy->out, zeros, padding);
    hrr_buffer_append(copy->out, data, size);
    return offset + padding;
}

/* A stripped section stays in the table, empty, because symbols name sections by number. */
static bool place_section(struct copy *copy, Elf64_Shdr *section, struct hrr_error *error)
{
    if (section->sh_type == SHT_NULL || section->sh_type == SHT_NOBITS)
        return true;
    if (section->sh_size > copy->budget)
        return hrr_fail(error, HRR_ERROR_INVALID, "the ELF file's sections overlap");
    copy->budget -= section->sh_size;

    bool stays = section->sh_offset + section->sh_size <= copy->fixed;
    if (is_private(copy->elf, section)) {
        if (stays)
            memset(copy->out->data + copy->start + section->sh_offset, 0, section->sh_size);
        section->sh_offset = copy->fixed;
        section->sh_size = 0;
        section->sh_flags = 0;
    } else if (!stays) {
        section->sh_offset = append_aligned(copy, copy->elf->data + section->sh_offset,
                                            section->sh_size, section->sh_addralign);
    }
    return true;
}

static bool write_copy(struct copy *copy, Elf64_Shdr *sections, struct hrr_error *error)
{
    const struct hrr_elf *elf = copy->elf;
    Elf64_Ehdr header = elf->header;

    if (!hrr_buffer_append(copy->out, elf->data, copy->fixed))
        return hrr_fail_memory(error);
    for (size_t i = 0; i < header.e_shnum; i++) {
        sections[i] = hrr_elf_section(elf, i);
        if (!place_section(copy, &sections[i], error))
            return false;
    }
    if (header.e_shnum > 0)
        header.e_shoff =
            append_aligned(copy, sections, header.e_shnum * sizeof *sections, ALIGNMENT);
    if (copy->out->failed)
        return hrr_fail_memory(error);
    memcpy(copy->out->data + copy->start, &header, sizeof header);
    return true;
}

bool hrr_elf_strip(const struct hrr_elf *elf, struct hrr_buffer *stripped, struct hrr_error *error)
{
    struct copy copy = {elf, stripped, stripped->size, end_of_segments(elf), elf->size};
    Elf64_Shdr *sections = calloc(elf->header.e_shnum + 1U, sizeof *sections);
    bool written = sections ? write_copy(&copy, sections, error) : hrr_fail_memory(error);

    free(sections);
    return written;
}
