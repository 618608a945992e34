/* Graphs as nodes and edges. An executable graph is a private clone of the one it was made from. */
#pragma once

#include "common/map.h"
#include "model/graph/settings.h"

/* Places of nodes in one graph. */
struct hrr_node_set {
    size_t *places;
    size_t count, capacity;
};

struct hrr_node {
    struct hrr_graph *graph;
    size_t place;
    uint64_t serial;
    uint64_t origin; /* the serial of the node that it is a clone of, or 0 */
    uint64_t handle; /* 0 until a call has revealed it */
    uint64_t born;   /* the order of the return that did */
    int32_t device;
    bool enabled;
    struct hrr_node_settings *settings;
    struct hrr_graph *child;
    struct hrr_node_set dependencies; /* may name places that are now empty */
};

struct hrr_graph {
    struct hrr_graph_store *store;
    uint64_t serial;
    uint64_t handle;
    uint64_t born;
    unsigned depth;          /* 0 unless it is a node's child */
    struct hrr_node **nodes; /* in the order made; NULL where one was destroyed */
    size_t count, capacity;
    const char *doubt;
    struct hrr_graph *next_to_free;
};

/* What all graphs share. Freeing a node or graph removes it from here. */
struct hrr_graph_store {
    struct hrr_map graphs;           /* by handle */
    struct hrr_map graphs_by_serial; /* all of them */
    struct hrr_map nodes;            /* by handle */
    uint64_t last_serial;
    size_t node_count;
};

bool hrr_node_set_add(struct hrr_node_set *set, size_t place, struct hrr_error *error);
bool hrr_node_set_merge(struct hrr_node_set *set, const struct hrr_node_set *more,
                        struct hrr_error *error);
void hrr_node_set_remove(struct hrr_node_set *set, size_t place);

struct hrr_graph *hrr_graph_new(struct hrr_graph_store *store, struct hrr_error *error);
struct hrr_graph *hrr_graph_clone(const struct hrr_graph *original, unsigned depth,
                                  struct hrr_error *error);
void hrr_graph_free(struct hrr_graph *graph);

/* Adds a node that `call` describes, with no dependencies. */
struct hrr_node *hrr_graph_add(struct hrr_graph *graph, const struct hrr_call *call,
                               const struct hrr_meaning *meaning, struct hrr_error *error);
bool hrr_node_set_settings(struct hrr_node *node, const struct hrr_call *call,
                           const struct hrr_meaning *meaning, struct hrr_error *error);
void hrr_node_free(struct hrr_node *node);

/* Each takes the handle from whatever had it. */
bool hrr_graph_bind(struct hrr_graph *graph, uint64_t handle, uint64_t born,
                    struct hrr_error *error);
bool hrr_node_bind(struct hrr_node *node, uint64_t handle, uint64_t born, struct hrr_error *error);

/* The clone of the node that has `serial`, in `graph` or in a graph inside it. */
struct hrr_node *hrr_graph_find_clone(const struct hrr_graph *graph, uint64_t serial);

/* Fills an empty `order` with each node after its dependencies, and otherwise as they were made. */
bool hrr_graph_sort(struct hrr_graph *graph, struct hrr_node_set *order, struct hrr_error *error);

/* Gives each node the settings of its twin in `from`. Other shapes leave a doubt. */
bool hrr_graph_update(struct hrr_graph *graph, struct hrr_graph *from, struct hrr_error *error);
