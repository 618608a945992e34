/* What stands for a call that shares something with other processes, in an archive that has none.
 */
#pragma once

#include "common/map.h"
#include "model/meaning.h"

/* It points into itself, so it must not be moved. */
struct hrr_stand_in {
    struct hrr_call call;
    struct hrr_value inputs[2];
    struct hrr_value outputs[1];
};

/*
 * Returns `call`, a stand-in, or NULL if nothing need be done. `imported` keeps the addresses of
 * the imports so far, and starts empty.
 */
const struct hrr_call *hrr_call_alone(const struct hrr_call *call,
                                      const struct hrr_meaning *meaning, struct hrr_map *imported,
                                      struct hrr_stand_in *stand_in);
