/* What a code object of version 3 or later says about its kernels. */
#pragma once

#include "common/code_object/elf.h"

struct hrr_kernel_argument {
    uint32_t offset;
    uint32_t size;
    const char *kind; /* its .value_kind, such as "global_buffer" or "by_value" */
};

struct hrr_kernel_metadata {
    const char *name; /* mangled */
    /* The explicit arguments, in order. Each lies inside `kernarg_size`. */
    const struct hrr_kernel_argument *arguments;
    size_t argument_count;
    uint32_t kernarg_size; /* with the hidden arguments */
};

/* It keeps no pointer into the ELF. */
struct hrr_metadata;

/* A linker keeps a note for each object that it joins, so there may be none, one or thousands. */
struct hrr_metadata *hrr_metadata_read(const struct hrr_elf *elf, struct hrr_error *error);

/* The same from one note's MessagePack bytes. */
struct hrr_metadata *hrr_metadata_parse(const void *data, size_t size, struct hrr_error *error);

void hrr_metadata_free(struct hrr_metadata *metadata);

size_t hrr_metadata_count(const struct hrr_metadata *metadata);
const struct hrr_kernel_metadata *hrr_metadata_at(const struct hrr_metadata *metadata,
                                                  size_t index);

/* Whether no two kernels share a note, as when each was built from a file of its own. */
bool hrr_metadata_has_note_for_each(const struct hrr_metadata *metadata);

/* NULL if there is no such kernel. Takes constant time. */
const struct hrr_kernel_metadata *hrr_metadata_find(const struct hrr_metadata *metadata,
                                                    const char *name);
