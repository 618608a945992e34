#pragma once

#include "common/buffer.h"
#include "common/code_object/elf.h"

/*
 * Appends a copy of `elf` without its debug and comment sections, which name the author's files
 * and compiler. Whatever a loader maps keeps its bytes and its place.
 */
bool hrr_elf_strip(const struct hrr_elf *elf, struct hrr_buffer *stripped, struct hrr_error *error);
