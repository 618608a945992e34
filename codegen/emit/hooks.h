/* Hand-written functions that the manifest names: hooks and codecs, of capture or replay. */
#pragma once

#include "codegen/base/pool.h"

struct hrr_hook_family {
    const char *name; /* "hrr_capture_hook": each function's prefix; with an 's', their table */
    const char *result;
    const char *parameters;
    bool from_one; /* number 0 means none */
};

void hrr_emit_hook_declarations(struct hrr_buffer *out, const struct hrr_hook_family *family,
                                struct hrr_list names);
void hrr_emit_hook_table(struct hrr_buffer *out, const struct hrr_hook_family *family,
                         struct hrr_list names);

/* Makes an error of a hook that is defined but not declared. The linker sees to the reverse. */
void hrr_emit_hook_guard(struct hrr_buffer *out);
