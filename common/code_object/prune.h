#pragma once

#include "common/error.h"
#include "common/string_map.h"

#include <stdint.h>

/*
 * Zeroes the code and labels of the kernels of a linked code object that `kept` does not name,
 * wherever no other code can reach them. Everything stays in its place, so the object loads and
 * describes its kernels as before. Adds their number to `*pruned`.
 */
bool hrr_elf_prune(uint8_t *data, size_t size, const struct hrr_string_map *kept, size_t *pruned,
                   struct hrr_error *error);
