/* The roctx ranges and marks that are attached to a call which queues work. */
#pragma once

#include "archive/notes.h"
#include "common/buffer.h"

#define HRR_RANGE "range" /* also a note, which says that there are some */
#define HRR_MARK "mark"

/* The ranges that the call lies in, outermost first, or the next after `previous`. */
static inline const struct hrr_value *hrr_call_next_range(const struct hrr_call *call,
                                                          const struct hrr_value *previous)
{
    return hrr_value_find_next(&call->before, HRR_RANGE, previous);
}

/* Appends such as "step 3 > attention". */
static inline void hrr_call_append_ranges(const struct hrr_call *call, struct hrr_buffer *text)
{
    const char *separator = "";

    for (const struct hrr_value *range = NULL; (range = hrr_call_next_range(call, range));) {
        hrr_buffer_printf(text, "%s%s", separator, hrr_note_text(range, "name"));
        separator = " > ";
    }
}
