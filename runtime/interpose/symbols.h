/*
 * The dynamic symbols of a loaded library, read from its own tables. Unlike dlsym, this takes no
 * lock, leaves dlerror alone, and calls nothing, so it works before libc has started.
 */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

struct hrr_symbols {
    uintptr_t base;
    const Elf64_Sym *table;
    const char *names;
    size_t count;
    size_t import_bound; /* no import has an index from here on */
    const char *soname;  /* "" if it has none */
};

struct hrr_symbols hrr_symbols_of(uintptr_t base, const Elf64_Dyn *dynamic);

/* The name of a function that the library defines; else NULL. */
const char *hrr_symbols_export(const struct hrr_symbols *symbols, size_t index);

/* The name of a symbol that it needs from elsewhere; else NULL. */
const char *hrr_symbols_import(const struct hrr_symbols *symbols, size_t index);

void *hrr_symbols_address(const struct hrr_symbols *symbols, size_t index);

/* The address of a function that the library defines; else NULL. It tries every symbol. */
void *hrr_symbols_find(const struct hrr_symbols *symbols, const char *wanted);

/* The C library's own function of this name, past every wrapper. NULL if it has none. */
void *hrr_symbols_find_in_libc(const char *name);

/* Whether a name has the look of one of HIP's functions. */
bool hrr_symbol_looks_like_hip(const char *name);
