/*
 * Follows a process's graphs through its recorded calls, with no HIP runtime: which nodes each
 * executable graph has, in an order in which they can run, and what each does at present.
 *
 * A model belongs to one thread at a time.
 */
#pragma once

#include "model/graph/meaning.h"

#define HRR_GRAPH_LIMIT_NODES (1U << 22) /* alive at one time, in all graphs */
#define HRR_GRAPH_LIMIT_DEPTH 64U        /* graphs inside one another */

struct hrr_graph_model;

enum hrr_node_kind {
    HRR_NODE_EMPTY,
    HRR_NODE_KERNEL,
    HRR_NODE_COPY,
    HRR_NODE_FILL,
    HRR_NODE_HOST,
    HRR_NODE_RECORD_EVENT,
    HRR_NODE_WAIT_EVENT,
    HRR_NODE_ALLOCATE,
    HRR_NODE_FREE,
    HRR_NODE_CHILD, /* never listed: its graph's nodes stand in its place */
    HRR_NODE_OTHER,
};

struct hrr_graph_node {
    enum hrr_node_kind kind;
    bool enabled;
    int32_t device;  /* that was current when the node was made */
    uint64_t kernel; /* the id of a kernel node's kernel; else 0 */
    /*
     * The call that gave the node its present settings: a stream call such as hipLaunchKernel if
     * `captured`, else one that adds or sets a node. It has no attachments.
     */
    const struct hrr_call *call;
    const struct hrr_meaning *meaning;
    bool captured;
};

struct hrr_graph_listing {
    const struct hrr_graph_node *nodes; /* users count them from 1 */
    size_t count;
    /* Why the nodes may differ from the runtime's, or NULL if they are exact. */
    const char *doubt;
};

/* `process` must outlive the model. */
struct hrr_graph_model *hrr_graph_model_new(const struct hrr_process *process,
                                            struct hrr_error *error);
void hrr_graph_model_free(struct hrr_graph_model *model);

/* Whether the model needs to see a call, which may be only skimmed. */
bool hrr_graph_model_wants(const struct hrr_graph_model *model, const struct hrr_call *call);

/*
 * Takes the next call, in the order of entries or of returns, and copies what it needs. It fails
 * only without memory or beyond a limit, and the model is then of no further use.
 */
bool hrr_graph_model_feed(struct hrr_graph_model *model, const struct hrr_call *call,
                          struct hrr_error *error);

/*
 * Lists the executable graph that has the recorded handle `exec`; one that is unknown has no nodes
 * and a doubt. The listing lasts until the model is next used.
 */
bool hrr_graph_model_list(struct hrr_graph_model *model, uint64_t exec,
                          struct hrr_graph_listing *listing, struct hrr_error *error);

/* Such as "kernel". */
const char *hrr_node_kind_name(enum hrr_node_kind kind);
