/* The variables that a code object defines. */
#pragma once

#include "common/code_object/elf.h"

/* Whether a symbol is a variable, and no kernel descriptor or first value of a managed one. */
bool hrr_elf_is_global(const struct hrr_elf *elf, const struct hrr_elf_symbol *symbol);

/* Whether kernels can change that variable. */
bool hrr_elf_is_writable(const struct hrr_elf *elf, const struct hrr_elf_symbol *symbol);

/* Whether there are such variables that HIP cannot name, as with a device function's statics. */
bool hrr_elf_has_hidden_globals(const struct hrr_elf *elf);
