/* Reading the notes of docs/notes.md. A missing note or key gives 0 or "". */
#pragma once

#include <hrr/archive.h>

/* The next note called `name` after `previous`, or the first for NULL. */
static inline const struct hrr_value *
hrr_note_next(const struct hrr_process *process, const char *name, const struct hrr_value *previous)
{
    return hrr_value_find_next(&hrr_process_info(process)->notes, name, previous);
}

static inline size_t hrr_note_count(const struct hrr_process *process, const char *name)
{
    size_t count = 0;

    for (const struct hrr_value *note = NULL; (note = hrr_note_next(process, name, note));)
        count++;
    return count;
}

static inline uint64_t hrr_note_number(const struct hrr_value *note, const char *key)
{
    return hrr_value_number(hrr_value_find(note, key), 0);
}

static inline const char *hrr_note_text(const struct hrr_value *note, const char *key)
{
    return hrr_value_text(hrr_value_find(note, key), "");
}

/* Whether the calls carry all that their kernels printed. A checkpoint may cut between the two. */
static inline bool hrr_holds_device_output(const struct hrr_process *process)
{
    return hrr_note_next(process, "device_output", NULL) &&
           !hrr_note_next(process, "checkpoint", NULL);
}
