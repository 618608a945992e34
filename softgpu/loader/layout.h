/* Turns a code object into the bytes that a GPU sees. Nothing in the file is trusted. */
#pragma once

#include "common/code_object/elf.h"
#include "common/string_map.h"

/* How many bytes it takes once loaded. Its virtual addresses are offsets into them. */
bool hrr_layout_measure(const struct hrr_elf *elf, uint64_t *size, struct hrr_error *error);

struct hrr_layout {
    uint8_t *bytes;
    uint64_t size; /* at least what hrr_layout_measure gave */
    uint64_t address;
    const struct hrr_string_map *externals; /* the addresses of symbols that it does not define */
};

/* Copies the segments and relocates them. An undefined symbol is HRR_ERROR_NOT_FOUND. */
bool hrr_layout_fill(const struct hrr_elf *elf, const struct hrr_layout *layout,
                     struct hrr_error *error);
