#include "common/code_object/globals.h"

#include <string.h>

static bool ends_with(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

bool hrr_elf_is_global(const struct hrr_elf *elf, const struct hrr_elf_symbol *symbol)
{
    return ELF64_ST_TYPE(symbol->entry.st_info) == STT_OBJECT && symbol->entry.st_size > 0 &&
           symbol->entry.st_shndx != SHN_UNDEF && symbol->entry.st_shndx < elf->header.e_shnum &&
           !ends_with(symbol->name, ".kd") && !ends_with(symbol->name, ".managed");
}

bool hrr_elf_is_writable(const struct hrr_elf *elf, const struct hrr_elf_symbol *symbol)
{
    Elf64_Shdr section = hrr_elf_section(elf, symbol->entry.st_shndx);
    const char *name = hrr_elf_section_name(elf, &section);

    return strcmp(name, ".data") == 0 || strcmp(name, ".bss") == 0;
}

bool hrr_elf_has_hidden_globals(const struct hrr_elf *elf)
{
    struct hrr_elf_symbols symbols = hrr_elf_symbols(elf, SHT_SYMTAB);

    for (size_t i = 0; i < symbols.count; i++) {
        struct hrr_elf_symbol symbol = hrr_elf_symbol(&symbols, i);

        if (ELF64_ST_BIND(symbol.entry.st_info) == STB_LOCAL && hrr_elf_is_global(elf, &symbol) &&
            hrr_elf_is_writable(elf, &symbol))
            return true;
    }
    return false;
}
