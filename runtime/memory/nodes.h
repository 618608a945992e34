/* The nodes of the program's graphs, as the runtime lists them. Call these with no lock held. */
#pragma once

#include "runtime/memory/use.h"

struct hrr_listed_node {
    uint64_t handle;
    size_t descendants; /* the nodes of its child graph, at any depth. They follow it */
    bool uses_memory;   /* a node of its type can */
    /* These start empty, and belong to the list. */
    struct hrr_use use;
    bool disabled;
};

/* Graphs of one shape list alike, and the runtime pairs their nodes in this order too. */
struct hrr_node_list {
    struct hrr_listed_node *items;
    size_t count;
    size_t capacity;
};

/* A graph that the runtime cannot list adds nothing. It cannot be instantiated either. */
void hrr_node_list_add_graph(struct hrr_node_list *list, uint64_t graph);

void hrr_node_list_free(struct hrr_node_list *list);

/* The graph inside a node that has one. */
uint64_t hrr_node_child(uint64_t node);
