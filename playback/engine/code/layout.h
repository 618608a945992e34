/* Where a kernel's arguments lie when they are packed, read once from its note. */
#pragma once

#include "playback/engine/call.h"

struct hrr_argument_layout {
    uint64_t offset;
    uint64_t size;
    bool is_pointer; /* it is declared as one */
};

struct hrr_kernel_layout {
    const struct hrr_value *note;
    uint64_t handle;   /* by which the recorded program knew it */
    bool is_described; /* the note lists its arguments */
    size_t argument_count;
    struct hrr_argument_layout arguments[];
};

/* Reads every kernel's note. */
bool hrr_code_read_layouts(struct hrr_code *code, struct hrr_error *error);

/* NULL if the archive has no such kernel. */
const struct hrr_kernel_layout *hrr_code_layout(const struct hrr_code *code, uint64_t kernel);
