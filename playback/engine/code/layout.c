#include "playback/engine/code/layout.h"

#include "playback/engine/code/store.h"

#include <stdlib.h>
#include <string.h>

static struct hrr_kernel_layout *read_layout(const struct hrr_value *note)
{
    const struct hrr_value *arguments = hrr_value_find(note, "arguments");
    size_t count = hrr_value_count(arguments);
    struct hrr_kernel_layout *layout = malloc(sizeof *layout + count * sizeof *layout->arguments);

    if (!layout)
        return NULL;
    *layout =
        (struct hrr_kernel_layout){note, hrr_note_number(note, "handle"), arguments != NULL, count};
    for (size_t i = 0; i < count; i++) {
        const struct hrr_value *entry = hrr_value_at(arguments, i);
        uint64_t size = hrr_note_number(entry, "size");

        layout->arguments[i] = (struct hrr_argument_layout){
            .offset = hrr_note_number(entry, "offset"),
            .size = size,
            .is_pointer = size == sizeof(uint64_t) &&
                          strcmp(hrr_note_text(entry, "kind"), "global_buffer") == 0,
        };
    }
    return layout;
}

bool hrr_code_read_layouts(struct hrr_code *code, struct hrr_error *error)
{
    const struct hrr_value *note = NULL;

    while ((note = hrr_note_next(code->replay->process, "kernel", note))) {
        struct hrr_map_entry *entry = hrr_map_insert(&code->layouts, hrr_note_number(note, "id"));

        if (entry && !entry->pointer)
            entry->pointer = read_layout(note);
        if (!entry || !entry->pointer)
            return hrr_fail_memory(error);
    }
    return true;
}

const struct hrr_kernel_layout *hrr_code_layout(const struct hrr_code *code, uint64_t kernel)
{
    return hrr_map_get(&code->layouts, kernel);
}
