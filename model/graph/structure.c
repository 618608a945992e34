#include "model/graph/structure.h"

#include "common/array.h"

#include <stdlib.h>

bool hrr_node_set_add(struct hrr_numbers *set, size_t place, struct hrr_error *error)
{
    return hrr_numbers_add(set, place) || hrr_fail_memory(error);
}

static int compare_places(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;

    return (a > b) - (a < b);
}

bool hrr_node_set_merge(struct hrr_numbers *set, const struct hrr_numbers *more,
                        struct hrr_error *error)
{
    size_t count = 1;

    for (size_t i = 0; i < more->count; i++) {
        if (!hrr_node_set_add(set, more->items[i], error))
            return false;
    }
    if (set->count < 2)
        return true;
    qsort(set->items, set->count, sizeof *set->items, compare_places);
    for (size_t i = 1; i < set->count; i++) {
        if (set->items[i] != set->items[count - 1])
            set->items[count++] = set->items[i];
    }
    set->count = count;
    return true;
}

void hrr_node_set_remove(struct hrr_numbers *set, size_t place)
{
    size_t count = 0;

    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i] != place)
            set->items[count++] = set->items[i];
    }
    set->count = count;
}

struct hrr_graph *hrr_graph_new(struct hrr_graphs *store, struct hrr_error *error)
{
    struct hrr_graph *graph = malloc(sizeof *graph);

    if (graph && hrr_map_put(&store->by_serial, store->last_serial + 1, graph)) {
        *graph = (struct hrr_graph){.store = store, .serial = ++store->last_serial};
        return graph;
    }
    free(graph);
    hrr_fail_memory(error);
    return NULL;
}

static void forget(struct hrr_map *handles, uint64_t handle, const void *object)
{
    if (hrr_map_get(handles, handle) == object)
        hrr_map_remove(handles, handle);
}

void hrr_vertex_share(struct hrr_vertex *node, struct hrr_node_settings *settings)
{
    struct hrr_node_settings *old = node->settings;

    if (settings)
        settings->users++;
    node->settings = settings;
    if (!old || --old->users > 0)
        return;
    if (old->content) {
        node->graph->store->release(old->content);
        node->graph->store->content_count--;
    }
    free(old);
}

void hrr_vertex_free(struct hrr_vertex *node)
{
    if (!node)
        return;
    forget(&node->graph->store->nodes, node->handle, node);
    node->graph->store->node_count--;
    node->graph->nodes[node->place] = NULL;
    hrr_vertex_share(node, NULL);
    hrr_graph_free(node->child);
    free(node->dependencies.items);
    free(node);
}

void hrr_graph_free(struct hrr_graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->count; i++)
        hrr_vertex_free(graph->nodes[i]);
    forget(&graph->store->graphs, graph->handle, graph);
    hrr_map_remove(&graph->store->by_serial, graph->serial);
    free(graph->nodes);
    free(graph);
}

void hrr_graphs_free(struct hrr_graphs *graphs)
{
    struct hrr_graph *tops = NULL;

    /* Freeing changes the map, so the graphs are chained first. */
    for (struct hrr_map_entry *entry = NULL; (entry = hrr_map_next(&graphs->by_serial, entry));) {
        struct hrr_graph *graph = entry->pointer;

        if (graph->depth == 0) {
            graph->next_to_free = tops;
            tops = graph;
        }
    }
    while (tops) {
        struct hrr_graph *graph = tops;

        tops = graph->next_to_free;
        hrr_graph_free(graph);
    }
    hrr_map_free(&graphs->by_serial);
    hrr_map_free(&graphs->graphs);
    hrr_map_free(&graphs->nodes);
    hrr_map_free(&graphs->execs);
    free(graphs->listed);
}

bool hrr_graph_bind(struct hrr_graph *graph, uint64_t handle, uint64_t born,
                    struct hrr_error *error)
{
    struct hrr_graph *earlier = hrr_map_get(&graph->store->graphs, handle);

    forget(&graph->store->graphs, graph->handle, graph);
    graph->handle = handle;
    graph->born = born;
    if (earlier && earlier != graph)
        earlier->handle = 0;
    return hrr_map_put(&graph->store->graphs, handle, graph) || hrr_fail_memory(error);
}

bool hrr_vertex_bind(struct hrr_vertex *node, uint64_t handle, uint64_t born,
                     struct hrr_error *error)
{
    struct hrr_map *nodes = &node->graph->store->nodes;

    forget(nodes, node->handle, node);
    node->handle = handle;
    node->born = born;
    return hrr_map_put(nodes, handle, node) || hrr_fail_memory(error);
}

/* The node has no settings yet. */
static struct hrr_vertex *place_node(struct hrr_graph *graph, size_t place, struct hrr_error *error)
{
    struct hrr_vertex *node;

    if (graph->store->node_count == HRR_GRAPH_LIMIT_NODES) {
        hrr_fail(error, HRR_ERROR_LIMIT, "the graphs have more than the limit of %u nodes",
                 HRR_GRAPH_LIMIT_NODES);
        return NULL;
    }
    node =
        HRR_ARRAY_RESERVE(graph->nodes, graph->capacity, place + 1) ? malloc(sizeof *node) : NULL;
    if (!node) {
        hrr_fail_memory(error);
        return NULL;
    }
    *node = (struct hrr_vertex){
        .graph = graph, .place = place, .serial = ++graph->store->last_serial, .enabled = true};
    graph->nodes[place] = node;
    graph->count = place + 1;
    graph->store->node_count++;
    return node;
}

static bool clone_node(struct hrr_graph *graph, const struct hrr_vertex *original,
                       struct hrr_error *error)
{
    struct hrr_vertex *node = place_node(graph, original->place, error);

    if (!node)
        return false;
    node->origin = original->serial;
    node->device = original->device;
    hrr_vertex_share(node, original->settings);
    if (original->child) {
        node->child = hrr_graph_clone(original->child, graph->depth + 1, error);
        if (!node->child)
            return false;
    }
    /* The clone may give the place of a destroyed node to a new one, which must not get its edges.
     */
    for (size_t i = 0; i < original->dependencies.count; i++) {
        size_t place = original->dependencies.items[i];

        if (original->graph->nodes[place] && !hrr_node_set_add(&node->dependencies, place, error))
            return false;
    }
    return true;
}

struct hrr_graph *hrr_graph_clone(const struct hrr_graph *original, unsigned depth,
                                  struct hrr_error *error)
{
    struct hrr_graph *graph;

    if (depth > HRR_GRAPH_LIMIT_DEPTH) {
        hrr_fail(error, HRR_ERROR_LIMIT, "graphs nest more than %u deep", HRR_GRAPH_LIMIT_DEPTH);
        return NULL;
    }
    graph = hrr_graph_new(original->store, error);
    if (!graph)
        return NULL;
    graph->depth = depth;
    graph->doubt = original->doubt;
    graph->misses_change = original->misses_change;
    graph->refused = original->refused;
    for (size_t i = 0; i < original->count; i++) {
        /* A graph that is being added to itself has a node with no settings yet. */
        if (original->nodes[i] && original->nodes[i]->settings &&
            !clone_node(graph, original->nodes[i], error)) {
            hrr_graph_free(graph);
            return NULL;
        }
    }
    return graph;
}

struct hrr_vertex *hrr_graph_add(struct hrr_graph *graph, struct hrr_error *error)
{
    return place_node(graph, graph->count, error);
}

struct hrr_vertex *hrr_graph_find_clone(const struct hrr_graph *graph,
                                        const struct hrr_vertex *original)
{
    /* A clone has the place of its original. */
    struct hrr_vertex *found =
        original->place < graph->count ? graph->nodes[original->place] : NULL;

    if (found && found->origin == original->serial)
        return found;
    found = NULL;
    for (size_t i = 0; !found && i < graph->count; i++) {
        if (graph->nodes[i] && graph->nodes[i]->child)
            found = hrr_graph_find_clone(graph->nodes[i]->child, original);
    }
    return found;
}
