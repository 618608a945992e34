/*
 * Reads 64-bit little-endian ELF files in memory, which need not be aligned. Nothing in one is
 * trusted: once hrr_elf_open has succeeded, every header, and the bytes that it describes, are
 * known to lie inside the file.
 */
#pragma once

#include "common/code_object/span.h"

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

#ifndef EM_AMDGPU
#define EM_AMDGPU 224
#endif

struct hrr_elf {
    const uint8_t *data; /* borrowed */
    size_t size;
    Elf64_Ehdr header;
};

/* Whether these bytes start as an ELF file does. */
bool hrr_elf_has_magic(const void *data, size_t size);

/* Finds where the ELF file at the start of `span` ends, and proves all of it readable. */
bool hrr_elf_extent(const struct hrr_span *span, size_t *extent, struct hrr_error *error);

bool hrr_elf_open(struct hrr_elf *elf, const void *data, size_t size, struct hrr_error *error);

/* `index` must be below the header's e_shnum, or e_phnum. */
Elf64_Shdr hrr_elf_section(const struct hrr_elf *elf, size_t index);
Elf64_Phdr hrr_elf_segment(const struct hrr_elf *elf, size_t index);

/* "" if it has no valid name. */
const char *hrr_elf_section_name(const struct hrr_elf *elf, const Elf64_Shdr *section);

struct hrr_elf_symbols {
    const struct hrr_elf *elf;
    Elf64_Shdr table;
    size_t count;
};

struct hrr_elf_symbol {
    const char *name; /* "" if it has no valid one */
    Elf64_Sym entry;  /* unchecked: its value, size and section may be anything */
};

/* The first table of `type`, SHT_DYNSYM or SHT_SYMTAB. It has no symbols if there is none. */
struct hrr_elf_symbols hrr_elf_symbols(const struct hrr_elf *elf, uint32_t type);

/* `index` must be below the count. */
struct hrr_elf_symbol hrr_elf_symbol(const struct hrr_elf_symbols *symbols, size_t index);

/* Looks for a defined symbol in both tables, in linear time. */
bool hrr_elf_find_symbol(const struct hrr_elf *elf, const char *name, Elf64_Sym *entry);

/* Returns whether to go on. */
typedef bool hrr_elf_note_visitor(const void *description, size_t size, void *context);

/* Visits each note of this owner and type, in linear time. False if the visitor stopped it. */
bool hrr_elf_visit_notes(const struct hrr_elf *elf, const char *owner, uint32_t type,
                         hrr_elf_note_visitor *visit, void *context);
