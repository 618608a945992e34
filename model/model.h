/*
 * The state that follows from a process's calls. It loads no HIP, does no I/O and takes no lock,
 * so it belongs to one thread at a time. A zeroed model is empty.
 *
 * Every operation enters, and leaves once its call has returned. A function here fails only without
 * memory or beyond a limit, and the model is then of no further use.
 */
#pragma once

#include "model/graph/graph.h"
#include "model/streams.h"

struct hrr_model {
    struct hrr_streams streams;
    struct hrr_graphs graphs;
};

/* Fills in the operation's `order`, whose clock the caller frees in the end. */
bool hrr_model_enter(struct hrr_model *model, struct hrr_operation *operation,
                     struct hrr_error *error);

bool hrr_model_leave(struct hrr_model *model, struct hrr_operation *operation,
                     struct hrr_error *error);

void hrr_model_free(struct hrr_model *model);
