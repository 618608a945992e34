/* The inside of a model. */
#pragma once

#include "model/graph/structure.h"

struct hrr_graph_model {
    struct hrr_meaning *meanings;
    struct hrr_graph_store store;
    struct hrr_map execs;          /* by handle */
    struct hrr_map streams;        /* that are being captured */
    struct hrr_map events;         /* that were last recorded in a capture */
    struct hrr_map legacy_streams; /* by thread: the stream of its hipConfigureCall */
    struct hrr_graph_node *listed;
    size_t listed_count, listed_capacity;
};

/* One call, as the model takes it. */
struct hrr_graph_step {
    struct hrr_graph_model *model;
    const struct hrr_call *call;
    const struct hrr_meaning *meaning;
    struct hrr_error *error;
};

static inline const struct hrr_value *hrr_step_input(const struct hrr_graph_step *step,
                                                     unsigned role)
{
    return hrr_meaning_input(step->meaning, step->call, role);
}

static inline const struct hrr_value *hrr_step_output(const struct hrr_graph_step *step,
                                                      unsigned role)
{
    return hrr_meaning_output(step->meaning, step->call, role);
}

static inline struct hrr_graph *hrr_step_graph(const struct hrr_graph_step *step, unsigned role)
{
    return hrr_map_get(&step->model->store.graphs, hrr_value_number(hrr_step_input(step, role), 0));
}

/* Gives `graph` the handle that the call returned in `role`. */
static inline bool hrr_step_bind_graph(const struct hrr_graph_step *step, struct hrr_graph *graph,
                                       unsigned role)
{
    return graph && hrr_graph_bind(graph, hrr_value_number(hrr_step_output(step, role), 0),
                                   step->call->return_order, step->error);
}

/* Adds the call's dependencies to `set`. One that is not a known node of `graph` leaves a doubt. */
bool hrr_step_add_dependencies(const struct hrr_graph_step *step, struct hrr_graph *graph,
                               struct hrr_node_set *set);

/* Any call that is not about graphs alone. */
bool hrr_step_follow_streams(const struct hrr_graph_step *step);
void hrr_graph_model_free_streams(struct hrr_graph_model *model);
