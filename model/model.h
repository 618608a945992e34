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
    struct hrr_map callers; /* for hrr_model_read(), by thread */
};

/* Fills in the operation's `order`, whose clock the caller frees in the end. */
bool hrr_model_enter(struct hrr_model *model, struct hrr_operation *operation,
                     struct hrr_error *error);

bool hrr_model_leave(struct hrr_model *model, struct hrr_operation *operation,
                     struct hrr_error *error);

/* For an owner that takes recorded calls one at a time: the first reads an operation, and the
 * second has it enter and leave. */
bool hrr_model_read(struct hrr_model *model, const struct hrr_meaning *meaning,
                    const struct hrr_call *call, struct hrr_operation *operation,
                    struct hrr_error *error);
bool hrr_model_pass(struct hrr_model *model, struct hrr_operation *operation,
                    struct hrr_error *error);

void hrr_model_free(struct hrr_model *model);
