#include "model/graph/structure.h"

#include "common/array.h"

#include <stdlib.h>

bool hrr_node_set_add(struct hrr_node_set *set, size_t place, struct hrr_error *error)
{
    if (!HRR_ARRAY_RESERVE(set->places, set->capacity, set->count + 1))
        return hrr_fail_memory(error);
    set->places[set->count++] = place;
    return true;
}

static int compare_places(const void *first, const void *second)
{
    size_t a = *(const size_t *)first, b = *(const size_t *)second;

    return (a > b) - (a < b);
}

bool hrr_node_set_merge(struct hrr_node_set *set, const struct hrr_node_set *more,
                        struct hrr_error *error)
{
    size_t kept = 1;

    for (size_t i = 0; i < more->count; i++) {
        if (!hrr_node_set_add(set, more->places[i], error))
            return false;
    }
    if (set->count < 2)
        return true;
    qsort(set->places, set->count, sizeof *set->places, compare_places);
    for (size_t i = 1; i < set->count; i++) {
        if (set->places[i] != set->places[kept - 1])
            set->places[kept++] = set->places[i];
    }
    set->count = kept;
    return true;
}

void hrr_node_set_remove(struct hrr_node_set *set, size_t place)
{
    size_t kept = 0;

    for (size_t i = 0; i < set->count; i++) {
        if (set->places[i] != place)
            set->places[kept++] = set->places[i];
    }
    set->count = kept;
}

struct hrr_graph *hrr_graph_new(struct hrr_graph_store *store, struct hrr_error *error)
{
    struct hrr_graph *graph = malloc(sizeof *graph);

    if (graph && hrr_map_put(&store->graphs_by_serial, store->last_serial + 1, graph)) {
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

void hrr_node_free(struct hrr_node *node)
{
    if (!node)
        return;
    forget(&node->graph->store->nodes, node->handle, node);
    node->graph->store->node_count--;
    node->graph->nodes[node->place] = NULL;
    hrr_node_settings_release(node->settings);
    hrr_graph_free(node->child);
    free(node->dependencies.places);
    free(node);
}

void hrr_graph_free(struct hrr_graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->count; i++)
        hrr_node_free(graph->nodes[i]);
    forget(&graph->store->graphs, graph->handle, graph);
    hrr_map_remove(&graph->store->graphs_by_serial, graph->serial);
    free(graph->nodes);
    free(graph);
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

bool hrr_node_bind(struct hrr_node *node, uint64_t handle, uint64_t born, struct hrr_error *error)
{
    struct hrr_map *nodes = &node->graph->store->nodes;

    forget(nodes, node->handle, node);
    node->handle = handle;
    node->born = born;
    return hrr_map_put(nodes, handle, node) || hrr_fail_memory(error);
}

/* The node has no settings yet. */
static struct hrr_node *place_node(struct hrr_graph *graph, size_t place, struct hrr_error *error)
{
    struct hrr_node *node;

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
    *node = (struct hrr_node){
        .graph = graph, .place = place, .serial = ++graph->store->last_serial, .enabled = true};
    graph->nodes[place] = node;
    graph->count = place + 1;
    graph->store->node_count++;
    return node;
}

static bool clone_node(struct hrr_graph *graph, const struct hrr_node *original,
                       struct hrr_error *error)
{
    struct hrr_node *node = place_node(graph, original->place, error);

    if (!node)
        return false;
    node->origin = original->serial;
    node->device = original->device;
    node->settings = hrr_node_settings_share(original->settings);
    if (original->child) {
        node->child = hrr_graph_clone(original->child, graph->depth + 1, error);
        if (!node->child)
            return false;
    }
    /* The clone may give the place of a destroyed node to a new one, which must not get its edges.
     */
    for (size_t i = 0; i < original->dependencies.count; i++) {
        size_t place = original->dependencies.places[i];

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

static bool set_child(struct hrr_node *node, uint64_t handle, struct hrr_error *error)
{
    struct hrr_graph *original = hrr_map_get(&node->graph->store->graphs, handle);
    struct hrr_graph *child;

    if (!original) {
        node->graph->doubt = "a node holds a graph whose making was not recorded";
        return true;
    }
    child = hrr_graph_clone(original, node->graph->depth + 1, error);
    if (!child)
        return false;
    /* Nodes that a program already holds stay valid when their child graph is updated. */
    if (node->child) {
        bool ok = hrr_graph_update(node->child, child, error);

        hrr_graph_free(child);
        return ok;
    }
    node->child = child;
    return true;
}

bool hrr_node_set_settings(struct hrr_node *node, const struct hrr_call *call,
                           const struct hrr_meaning *meaning, struct hrr_error *error)
{
    struct hrr_node_settings *settings = hrr_node_settings_new(call, meaning);

    if (!settings)
        return hrr_fail_memory(error);
    if (settings->kind == HRR_NODE_CHILD &&
        !set_child(node, hrr_node_child_of(call, meaning), error)) {
        hrr_node_settings_release(settings);
        return false;
    }
    if (node->settings && node->settings->kind != settings->kind)
        node->graph->doubt = "a node was set as one of another kind";
    hrr_node_settings_release(node->settings);
    node->settings = settings;
    return true;
}

struct hrr_node *hrr_graph_add(struct hrr_graph *graph, const struct hrr_call *call,
                               const struct hrr_meaning *meaning, struct hrr_error *error)
{
    struct hrr_node *node = place_node(graph, graph->count, error);

    if (node && hrr_node_set_settings(node, call, meaning, error)) {
        node->device = call->device;
        return node;
    }
    hrr_node_free(node);
    return NULL;
}

struct hrr_node *hrr_graph_find_clone(const struct hrr_graph *graph, uint64_t serial)
{
    struct hrr_node *found = NULL;

    for (size_t i = 0; !found && i < graph->count; i++) {
        struct hrr_node *node = graph->nodes[i];

        if (node && node->origin == serial)
            found = node;
        else if (node && node->child)
            found = hrr_graph_find_clone(node->child, serial);
    }
    return found;
}
