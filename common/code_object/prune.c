#include "common/code_object/prune.h"

#include "common/arithmetic.h"
#include "common/code_object/metadata.h"

#include <stdlib.h>
#include <string.h>

/* The runtime itself launches amdgcn.device.init and amdgcn.device.fini. */
#define RUNTIME_PREFIX "amdgcn."

/* A function, or another symbol that a different source file could refer to. */
struct code_function {
    uint64_t start;
    uint64_t end; /* the same as `start` if its symbol gives no size */
    bool is_unused_kernel;
    bool is_pruned;
};

struct pruning {
    uint8_t *data;
    struct hrr_elf elf;
    struct hrr_elf_symbols symbols;
    Elf64_Shdr text;
    size_t text_index;
    struct code_function *routines; /* by address */
    size_t count;
};

static bool is_label(const Elf64_Sym *symbol)
{
    return symbol->st_info == ELF64_ST_INFO(STB_LOCAL, STT_NOTYPE) &&
           ELF64_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT;
}

static bool find_text(struct pruning *pruning)
{
    for (size_t i = 0; i < pruning->elf.header.e_shnum; i++) {
        pruning->text = hrr_elf_section(&pruning->elf, i);
        pruning->text_index = i;
        if (pruning->text.sh_type == SHT_PROGBITS && (pruning->text.sh_flags & SHF_EXECINSTR))
            return true;
    }
    return false;
}

static int by_start(const void *first, const void *second)
{
    const struct code_function *left = first;
    const struct code_function *right = second;

    return (left->start > right->start) - (left->start < right->start);
}

/* Their addresses count from the start of the text, and lie inside it. */
static void list_routines(struct pruning *pruning, const struct hrr_metadata *metadata,
                          const struct hrr_string_map *kept)
{
    for (size_t i = 0; i < pruning->symbols.count; i++) {
        struct hrr_elf_symbol symbol = hrr_elf_symbol(&pruning->symbols, i);
        uint64_t start = symbol.entry.st_value - pruning->text.sh_addr;

        if (symbol.entry.st_shndx != pruning->text_index || is_label(&symbol.entry) ||
            start >= pruning->text.sh_size)
            continue;
        pruning->routines[pruning->count++] = (struct code_function){
            .start = start,
            .end = start + hrr_lesser(symbol.entry.st_size, pruning->text.sh_size - start),
            .is_unused_kernel = hrr_metadata_find(metadata, symbol.name) &&
                                !hrr_string_map_find(kept, symbol.name) &&
                                strncmp(symbol.name, RUNTIME_PREFIX, strlen(RUNTIME_PREFIX)) != 0,
        };
    }
    qsort(pruning->routines, pruning->count, sizeof *pruning->routines, by_start);
}

/*
 * Nothing calls a kernel, so a compiler's is safe to prune unless it overlaps a neighbour. One in
 * assembly has no size, and may hold a subroutine of another. That is ruled out only if each kernel
 * came from a file of its own, and the next, whose file may begin before its entry, is unused too.
 */
static size_t prune_code(struct pruning *pruning, bool has_separate_sources)
{
    uint64_t covered = 0;
    size_t pruned = 0;

    for (size_t i = 0; i < pruning->count; i++) {
        struct code_function *routine = &pruning->routines[i];
        const struct code_function *next = i + 1 < pruning->count ? routine + 1 : NULL;
        uint64_t limit = next ? next->start : pruning->text.sh_size;

        if (routine->end == routine->start && has_separate_sources &&
            (!next || next->is_unused_kernel))
            routine->end = limit;
        routine->is_pruned = routine->is_unused_kernel && covered <= routine->start &&
                             routine->start < routine->end && routine->end <= limit;
        covered = hrr_greater(covered, hrr_greater(routine->end, routine->start + 1));
        if (routine->is_pruned)
            memset(pruning->data + pruning->text.sh_offset + routine->start, 0,
                   routine->end - routine->start);
        pruned += routine->is_pruned;
    }
    return pruned;
}

static int by_extent(const void *address, const void *item)
{
    const struct code_function *routine = item;

    if (*(const uint64_t *)address < routine->start)
        return -1;
    return *(const uint64_t *)address >= routine->end;
}

/* An assembler leaves a symbol for each label and for each constant, such as a register's name. */
static bool is_needless(const struct pruning *pruning, const Elf64_Sym *symbol)
{
    uint64_t address = symbol->st_value - pruning->text.sh_addr;
    const struct code_function *holder;

    if (!is_label(symbol) || symbol->st_shndx != pruning->text_index)
        return is_label(symbol) && symbol->st_shndx == SHN_ABS;
    holder = bsearch(&address, pruning->routines, pruning->count, sizeof *holder, by_extent);
    return holder && holder->is_pruned;
}

/* Whether no other section, such as one of relocations, refers to the symbols or their names. */
static bool owns_symbols(const struct pruning *pruning)
{
    const Elf64_Shdr *table = &pruning->symbols.table;
    const Elf64_Ehdr *header = &pruning->elf.header;

    for (size_t i = 0; i < header->e_shnum; i++) {
        Elf64_Shdr section = hrr_elf_section(&pruning->elf, i);

        if (section.sh_type != SHT_SYMTAB && section.sh_link < header->e_shnum &&
            (section.sh_link == table->sh_link ||
             hrr_elf_section(&pruning->elf, section.sh_link).sh_type == SHT_SYMTAB))
            return false;
    }
    return table->sh_link < header->e_shnum && table->sh_link != header->e_shstrndx &&
           hrr_elf_section(&pruning->elf, table->sh_link).sh_type == SHT_STRTAB;
}

static bool prune_symbols(const struct pruning *pruning, struct hrr_error *error)
{
    const Elf64_Shdr *table = &pruning->symbols.table;
    Elf64_Shdr strings = hrr_elf_section(&pruning->elf, table->sh_link);
    char *names = calloc(strings.sh_size + 1, 1);

    if (!names)
        return hrr_fail_memory(error);
    for (size_t i = 0; i < pruning->symbols.count; i++) {
        struct hrr_elf_symbol symbol = hrr_elf_symbol(&pruning->symbols, i);

        if (is_needless(pruning, &symbol.entry))
            memset(pruning->data + table->sh_offset + i * sizeof(Elf64_Sym), 0, sizeof(Elf64_Sym));
        else if (*symbol.name)
            memcpy(names + symbol.entry.st_name, symbol.name, strlen(symbol.name) + 1);
    }
    memcpy(pruning->data + strings.sh_offset, names, strings.sh_size);
    free(names);
    return true;
}

static bool prune(struct pruning *pruning, const struct hrr_metadata *metadata,
                  const struct hrr_string_map *kept, size_t *pruned, struct hrr_error *error)
{
    size_t count;

    pruning->routines = calloc(pruning->symbols.count + 1, sizeof *pruning->routines);
    if (!pruning->routines)
        return hrr_fail_memory(error);
    list_routines(pruning, metadata, kept);
    count = prune_code(pruning, hrr_metadata_has_note_for_each(metadata));
    *pruned += count;
    return count == 0 || !owns_symbols(pruning) || prune_symbols(pruning, error);
}

bool hrr_elf_prune(uint8_t *data, size_t size, const struct hrr_string_map *kept, size_t *pruned,
                   struct hrr_error *error)
{
    struct pruning pruning = {0};
    struct hrr_metadata *metadata;
    bool ok;

    /* What cannot be read stays whole. */
    if (!hrr_elf_open(&pruning.elf, data, size, NULL) || pruning.elf.header.e_type != ET_DYN ||
        !find_text(&pruning))
        return true;
    pruning.data = data;
    pruning.symbols = hrr_elf_symbols(&pruning.elf, SHT_SYMTAB);
    metadata = hrr_metadata_read(&pruning.elf, NULL);
    ok = !metadata || prune(&pruning, metadata, kept, pruned, error);
    hrr_metadata_free(metadata);
    free(pruning.routines);
    return ok;
}
