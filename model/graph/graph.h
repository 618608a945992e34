/* A process's graphs: which nodes each executable one has, and what each of those does by now. */
#pragma once

#include "common/map.h"
#include "model/operation.h"

#define HRR_GRAPH_LIMIT_NODES (1U << 22) /* alive at one time, in all graphs */
#define HRR_GRAPH_LIMIT_DEPTH 64U        /* graphs inside one another */

struct hrr_graph_node {
    enum hrr_work_kind kind; /* never a graph, whose nodes are listed in its place */
    bool enabled;
    bool captured;
    int32_t device;  /* that was current when the node was made */
    uint64_t kernel; /* the id of a kernel node's kernel; else 0 */
    const struct hrr_meaning *meaning;
    /* The `content` of the operation that gave the node its present settings. */
    void *content;
};

struct hrr_graph_listing {
    const struct hrr_graph_node *nodes; /* in an order in which they can run, counted from 1 */
    size_t count;
    const char *doubt;  /* why the nodes or their order may differ from the runtime's, or NULL */
    bool misses_change; /* so not even the set of their contents is certain */
};

struct hrr_graphs {
    /*
     * The owner may set these. A node holds on to what `keep` returns for the operation that adds
     * or sets it, if that is not NULL, until `release`.
     */
    void *(*keep)(const struct hrr_operation *operation, bool *failed);
    void (*release)(void *content);

    struct hrr_map graphs, execs, nodes; /* by handle */
    struct hrr_map by_serial;            /* all graphs */
    uint64_t last_serial;
    size_t node_count;
    size_t content_count;
    struct hrr_map capturing;  /* streams, by hrr_stream_key() */
    struct hrr_map events;     /* that were last recorded in a capture */
    unsigned captures;         /* that have begun and not ended */
    bool has_cooperative_node; /* attributes are not followed from node to node */
    struct hrr_graph_node *listed;
    size_t listed_count, listed_capacity;
};

/* An unknown executable graph has no nodes and a doubt. The listing lasts until the next one. */
bool hrr_graphs_list(struct hrr_graphs *graphs, uint64_t exec, struct hrr_graph_listing *listing,
                     struct hrr_error *error);

/* A `keep` for recorded operations: the call, with no attachments, in one block for free(). */
void *hrr_graphs_copy_call(const struct hrr_operation *operation, bool *failed);
