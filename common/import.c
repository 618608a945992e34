#include "common/import.h"

#include "common/arithmetic.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

struct redirection {
    uintptr_t inside;
    const char *name;
    void (*replacement)(void);
    bool is_done;
};

struct importer {
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    uintptr_t sealed_start; /* the pages that the loader made read-only after relocating them */
    uintptr_t sealed_end;
};

static uint64_t number_of(const struct importer *library, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = library->dynamic; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    }
    return 0;
}

/* The loader relocates these addresses in place, unless the section is read-only. */
static const void *table_of(const struct importer *library, Elf64_Sxword tag)
{
    uintptr_t address = number_of(library, tag);

    return (const void *)(address < library->base ? address + library->base : address);
}

static bool fill_slot(const struct importer *library, uintptr_t slot, void (*function)(void))
{
    bool is_sealed = slot >= library->sealed_start && slot < library->sealed_end;
    void *page = (void *)hrr_round_down(slot, HRR_PAGE);

    if (is_sealed && mprotect(page, HRR_PAGE, PROT_READ | PROT_WRITE) != 0)
        return false;
    *(void (*_Atomic *)(void))slot = function;
    if (is_sealed)
        mprotect(page, HRR_PAGE, PROT_READ);
    return true;
}

static void redirect_in_table(struct redirection *redirection, const struct importer *library,
                              Elf64_Sxword table_tag, Elf64_Sxword size_tag)
{
    const Elf64_Rela *relocations = table_of(library, table_tag);
    const Elf64_Sym *symbols = table_of(library, DT_SYMTAB);
    const char *names = table_of(library, DT_STRTAB);
    size_t count = number_of(library, size_tag) / sizeof *relocations;

    for (size_t i = 0; i < count; i++) {
        uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];

        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
            strcmp(names + symbol->st_name, redirection->name) == 0)
            redirection->is_done |= fill_slot(library, library->base + relocations[i].r_offset,
                                              redirection->replacement);
    }
}

static int redirect_if_inside(struct dl_phdr_info *info, size_t size, void *context)
{
    struct redirection *redirection = context;
    struct importer library = {.base = info->dlpi_addr};
    bool is_inside = false;

    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_LOAD) {
            is_inside |= redirection->inside - start < segment->p_memsz;
        } else if (segment->p_type == PT_DYNAMIC) {
            library.dynamic = (const Elf64_Dyn *)start;
        } else if (segment->p_type == PT_GNU_RELRO) {
            library.sealed_start = hrr_round_down(start, HRR_PAGE);
            library.sealed_end = hrr_round_down(start + segment->p_memsz, HRR_PAGE);
        }
    }
    if (is_inside && library.dynamic) {
        redirect_in_table(redirection, &library, DT_JMPREL, DT_PLTRELSZ);
        redirect_in_table(redirection, &library, DT_RELA, DT_RELASZ);
    }
    return is_inside;
}

bool hrr_import_redirect(void (*inside)(void), const char *name, void (*replacement)(void))
{
    struct redirection redirection = {(uintptr_t)inside, name, replacement, false};

    dl_iterate_phdr(redirect_if_inside, &redirection);
    return redirection.is_done;
}
