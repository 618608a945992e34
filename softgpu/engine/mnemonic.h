#pragma once

#include "softgpu/loader/code.h"

/*
 * Names an instruction that the interpreter does not know, with the disassembler of the compiler
 * library that the runtime has loaded. Leaves `name` alone if that cannot be done.
 */
void hrr_mnemonic_look_up(const struct hrr_loaded_code *code, uint64_t offset, char *name,
                          size_t size);
