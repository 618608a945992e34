/* Graphs as nodes and edges. An executable graph is a private clone of the one it was made from. */
#pragma once

#include "model/graph/graph.h"

/* What a node does, which its clones share. */
struct hrr_node_settings {
    size_t users;
    struct hrr_meaning meaning;
    enum hrr_work_kind kind;
    uint64_t kernel;
    void *content;
};

struct hrr_vertex {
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
    struct hrr_numbers dependencies; /* their places, which may now be empty */
};

struct hrr_graph {
    struct hrr_graphs *store;
    uint64_t serial;
    uint64_t handle;
    uint64_t born;
    unsigned depth;            /* 0 unless it is a node's child */
    struct hrr_vertex **nodes; /* in the order made; NULL where one was destroyed */
    size_t count, capacity;
    const char *doubt;
    bool misses_change;
    const char *refused; /* the function of a change that its owner could not make, or NULL */
    struct hrr_graph *next_to_free;
};

bool hrr_node_set_add(struct hrr_numbers *set, size_t place, struct hrr_error *error);
bool hrr_node_set_merge(struct hrr_numbers *set, const struct hrr_numbers *more,
                        struct hrr_error *error);
void hrr_node_set_remove(struct hrr_numbers *set, size_t place);

struct hrr_graph *hrr_graph_new(struct hrr_graphs *store, struct hrr_error *error);
struct hrr_graph *hrr_graph_clone(const struct hrr_graph *original, unsigned depth,
                                  struct hrr_error *error);
void hrr_graph_free(struct hrr_graph *graph);
void hrr_graphs_free(struct hrr_graphs *graphs);

/* Adds a node that has no settings yet, and no dependencies. */
struct hrr_vertex *hrr_graph_add(struct hrr_graph *graph, struct hrr_error *error);

/* Gives it those settings, which may be NULL, in place of its own. */
void hrr_vertex_share(struct hrr_vertex *node, struct hrr_node_settings *settings);
void hrr_vertex_free(struct hrr_vertex *node);

/* Each takes the handle from whatever had it. */
bool hrr_graph_bind(struct hrr_graph *graph, uint64_t handle, uint64_t born,
                    struct hrr_error *error);
bool hrr_vertex_bind(struct hrr_vertex *node, uint64_t handle, uint64_t born,
                     struct hrr_error *error);

/* The clone of a node, in `graph` or in a graph inside it. */
struct hrr_vertex *hrr_graph_find_clone(const struct hrr_graph *graph,
                                        const struct hrr_vertex *original);
