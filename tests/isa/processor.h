/* How the tools in this folder take an architecture: as in "gfx1100", or "gfx1100/64". */
#pragma once

#include "softgpu/isa/isa.h"

#include <stdlib.h>
#include <string.h>

/* Gives the processor of that name, with the wave size after the slash if there is one. */
static inline bool find_processor(const char *text, struct hrr_isa_processor *found)
{
    size_t length = strcspn(text, "/");

    for (const struct hrr_isa_processor *row = hrr_isa_processors; row->name; row++) {
        if (strlen(row->name) != length || strncmp(row->name, text, length) != 0)
            continue;
        *found = *row;
        if (text[length])
            found->wave_size = (uint32_t)strtoul(text + length + 1, NULL, 10);
        return true;
    }
    return false;
}
