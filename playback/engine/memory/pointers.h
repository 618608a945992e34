/* Pointers and texture handles that lie in data. For REBUILD and COMPARE. */
#pragma once

#include "playback/engine/memory/state.h"

/* Turns recorded bytes into live ones. */
void hrr_pointers_translate(struct hrr_replay_call *call, void *data, size_t size);

/*
 * The same for a kernel's arguments, where whatever spells an address is taken for one. Returns the
 * number of addresses that it changed.
 */
size_t hrr_pointers_translate_arguments(struct hrr_replay_call *call, void *data, size_t size);

/* Says that the call's data was changed where only its value made it look like a pointer. */
void hrr_pointers_note_guess(struct hrr_replay_call *call);

/* Turns back each word of `actual` that is the live form of the same word of `expected`. */
void hrr_pointers_restore(struct hrr_replay_call *call, const void *expected, void *actual,
                          size_t size);

/* Turns live bytes into recorded ones, with nothing to compare them with. Any thread may. */
void hrr_pointers_translate_back(struct hrr_replay *replay, void *data, size_t size);
