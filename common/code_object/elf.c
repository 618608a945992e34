#include "common/code_object/elf.h"

#include "common/arithmetic.h"

#include <string.h>

enum {
    NOTE_ALIGNMENT = 4
};

bool hrr_elf_has_magic(const void *data, size_t size)
{
    return size >= SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0;
}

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

bool hrr_elf_open(struct hrr_elf *elf, const void *data, size_t size, struct hrr_error *error)
{
    struct hrr_span span = {.data = data, .size = size};
    size_t extent = 0;

    if (!hrr_elf_extent(&span, &extent, error))
        return false;
    *elf = (struct hrr_elf){.data = data, .size = size};
    memcpy(&elf->header, data, sizeof elf->header);
    return true;
}

Elf64_Shdr hrr_elf_section(const struct hrr_elf *elf, size_t index)
{
    Elf64_Shdr section;

    memcpy(&section, elf->data + elf->header.e_shoff + index * sizeof section, sizeof section);
    return section;
}

Elf64_Phdr hrr_elf_segment(const struct hrr_elf *elf, size_t index)
{
    Elf64_Phdr segment;

    memcpy(&segment, elf->data + elf->header.e_phoff + index * sizeof segment, sizeof segment);
    return segment;
}

static const char *string_at(const struct hrr_elf *elf, size_t table_index, uint32_t offset)
{
    if (table_index >= elf->header.e_shnum)
        return "";
    Elf64_Shdr table = hrr_elf_section(elf, table_index);
    if (table.sh_type != SHT_STRTAB || offset >= table.sh_size)
        return "";
    const char *strings = (const char *)elf->data + table.sh_offset;
    return strings[table.sh_size - 1] == '\0' ? strings + offset : "";
}

const char *hrr_elf_section_name(const struct hrr_elf *elf, const Elf64_Shdr *section)
{
    return string_at(elf, elf->header.e_shstrndx, section->sh_name);
}

struct hrr_elf_symbols hrr_elf_symbols(const struct hrr_elf *elf, uint32_t type)
{
    for (size_t i = 0; i < elf->header.e_shnum; i++) {
        Elf64_Shdr table = hrr_elf_section(elf, i);
        if (table.sh_type == type)
            return (struct hrr_elf_symbols){elf, table, table.sh_size / sizeof(Elf64_Sym)};
    }
    return (struct hrr_elf_symbols){.elf = elf};
}

struct hrr_elf_symbol hrr_elf_symbol(const struct hrr_elf_symbols *symbols, size_t index)
{
    const uint8_t *table = symbols->elf->data + symbols->table.sh_offset;
    struct hrr_elf_symbol symbol;

    memcpy(&symbol.entry, table + index * sizeof symbol.entry, sizeof symbol.entry);
    symbol.name = string_at(symbols->elf, symbols->table.sh_link, symbol.entry.st_name);
    return symbol;
}

static bool find_in_table(const struct hrr_elf *elf, uint32_t type, const char *name,
                          Elf64_Sym *entry)
{
    struct hrr_elf_symbols symbols = hrr_elf_symbols(elf, type);

    for (size_t i = 0; i < symbols.count; i++) {
        struct hrr_elf_symbol symbol = hrr_elf_symbol(&symbols, i);
        if (symbol.entry.st_shndx != SHN_UNDEF && strcmp(symbol.name, name) == 0) {
            *entry = symbol.entry;
            return true;
        }
    }
    return false;
}

bool hrr_elf_find_symbol(const struct hrr_elf *elf, const char *name, Elf64_Sym *entry)
{
    return find_in_table(elf, SHT_DYNSYM, name, entry) ||
           find_in_table(elf, SHT_SYMTAB, name, entry);
}

struct note_search {
    const char *owner;
    uint32_t type;
    hrr_elf_note_visitor *visit;
    void *context;
    uint64_t budget; /* areas that overlap would otherwise multiply the work */
};

static bool search_area(struct note_search *search, const uint8_t *notes, uint64_t length)
{
    size_t owner_size = strlen(search->owner) + 1;
    Elf64_Nhdr note;

    length = hrr_lesser(length, search->budget);
    search->budget -= length;
    for (uint64_t at = 0; at + sizeof note <= length;) {
        memcpy(&note, notes + at, sizeof note);
        uint64_t name = at + sizeof note;
        uint64_t description = name + hrr_round_up(note.n_namesz, NOTE_ALIGNMENT);
        if (description + note.n_descsz > length)
            break;
        if (note.n_type == search->type && note.n_namesz == owner_size &&
            memcmp(notes + name, search->owner, owner_size) == 0 &&
            !search->visit(notes + description, note.n_descsz, search->context))
            return false;
        at = description + hrr_round_up(note.n_descsz, NOTE_ALIGNMENT);
    }
    return true;
}

bool hrr_elf_visit_notes(const struct hrr_elf *elf, const char *owner, uint32_t type,
                         hrr_elf_note_visitor *visit, void *context)
{
    struct note_search search = {owner, type, visit, context, elf->size};

    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        Elf64_Phdr segment = hrr_elf_segment(elf, i);
        if (segment.p_type == PT_NOTE &&
            !search_area(&search, elf->data + segment.p_offset, segment.p_filesz))
            return false;
    }
    if (search.budget < elf->size)
        return true;
    /* An object that is not linked yet has no segments. */
    for (size_t i = 0; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = hrr_elf_section(elf, i);
        if (section.sh_type == SHT_NOTE &&
            !search_area(&search, elf->data + section.sh_offset, section.sh_size))
            return false;
    }
    return true;
}
