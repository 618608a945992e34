/*
 * The code objects that HIP has handed to ROCr's loader. They are the only form of code that comes
 * in a kpack file, as SPIR-V, or in any other wrapping that we cannot read ourselves.
 *
 * These call ROCr, so never hold the registry's lock.
 */
#pragma once

#include "common/buffer.h"
#include "common/code_object/target.h"
#include "common/map.h"

/* Adds a key for each code object that is loaded now. */
void hrr_rocr_list_code(struct hrr_map *loaded);

struct hrr_rocr_query {
    const struct hrr_target *device;
    const struct hrr_map *earlier; /* from hrr_rocr_list_code: these do not count. May be NULL */
    const char *symbol;            /* that it must define; NULL for any but HIP's own code */
};

/* Copies the one loaded ELF that fits. It leaves `elf` empty if none does, or several that differ.
 */
void hrr_rocr_copy_code(const struct hrr_rocr_query *query, struct hrr_buffer *elf);
