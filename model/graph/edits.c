#include "model/graph/edits.h"

#include "model/graph/order.h"

#include <stdlib.h>

#define UNKNOWN_NODE "a call named one of its captured nodes, which the recording cannot tell apart"

static void miss_change(struct hrr_graph *graph, const char *doubt)
{
    graph->doubt = doubt;
    graph->misses_change = true;
}

static struct hrr_vertex *find_node_in(struct hrr_graph *graph, uint64_t handle)
{
    struct hrr_vertex *node = hrr_map_get(&graph->store->nodes, handle);

    if (node && node->graph == graph)
        return node;
    graph->doubt = UNKNOWN_NODE;
    return NULL;
}

static bool list_of(const struct hrr_operation *operation, unsigned role,
                    struct hrr_numbers *handles, struct hrr_error *error)
{
    return hrr_operation_list(operation, role, handles) || hrr_fail_memory(error);
}

bool hrr_edits_add_dependencies(struct hrr_graph *graph, const struct hrr_operation *operation,
                                struct hrr_numbers *places, struct hrr_error *error)
{
    struct hrr_numbers handles = {0};
    bool ok = list_of(operation, HRR_ROLE_DEPENDENCIES, &handles, error);

    for (size_t i = 0; ok && i < handles.count; i++) {
        const struct hrr_vertex *node = find_node_in(graph, handles.items[i]);

        ok = !node || hrr_node_set_add(places, node->place, error);
    }
    free(handles.items);
    return ok;
}

static bool set_child(struct hrr_vertex *node, uint64_t handle, struct hrr_error *error)
{
    struct hrr_graph *original = hrr_map_get(&node->graph->store->graphs, handle);
    struct hrr_graph *child;

    if (!original) {
        miss_change(node->graph, "a node holds a graph whose making was not recorded");
        return true;
    }
    child = hrr_graph_clone(original, node->graph->depth + 1, error);
    if (!child)
        return false;
    /* Nodes that a program already holds stay valid when their child graph is updated. */
    if (node->child) {
        bool ok = hrr_graph_update(node->child, child, error);

        node->child->refused = child->refused;
        hrr_graph_free(child);
        return ok;
    }
    node->child = child;
    return true;
}

static bool set_node(struct hrr_vertex *node, const struct hrr_operation *operation,
                     struct hrr_error *error)
{
    struct hrr_graphs *graphs = node->graph->store;
    struct hrr_node_settings *settings;
    bool failed = false;

    if (operation->kind == HRR_WORK_GRAPH && !set_child(node, operation->child, error))
        return false;
    settings = malloc(sizeof *settings);
    if (!settings)
        return hrr_fail_memory(error);
    *settings = (struct hrr_node_settings){
        .meaning = operation->meaning,
        .kind = operation->kind,
        .kernel = operation->kernel,
        .content = graphs->keep ? graphs->keep(operation, &failed) : NULL,
    };
    graphs->content_count += settings->content != NULL;
    if (node->settings && node->settings->kind != settings->kind)
        miss_change(node->graph, "a node was set as one of another kind");
    hrr_vertex_share(node, settings);
    return !failed || hrr_fail_memory(error);
}

struct hrr_vertex *hrr_edits_add_node(struct hrr_graph *graph,
                                      const struct hrr_operation *operation,
                                      struct hrr_error *error)
{
    struct hrr_vertex *node = hrr_graph_add(graph, error);

    if (node && set_node(node, operation, error) &&
        (!operation->node ||
         hrr_vertex_bind(node, operation->node, hrr_edits_birth(operation), error))) {
        node->device = operation->device;
        return node;
    }
    hrr_vertex_free(node);
    return NULL;
}

static bool change_edges(struct hrr_graph *graph, const struct hrr_operation *operation,
                         struct hrr_error *error)
{
    struct hrr_numbers from = {0}, to = {0};
    bool ok = list_of(operation, HRR_ROLE_DEPENDENCIES, &from, error) &&
              list_of(operation, HRR_ROLE_DEPENDENTS, &to, error);

    for (size_t i = 0; ok && i < from.count && i < to.count; i++) {
        const struct hrr_vertex *first = find_node_in(graph, from.items[i]);
        struct hrr_vertex *second = find_node_in(graph, to.items[i]);

        if (!first || !second)
            continue;
        hrr_node_set_remove(&second->dependencies, first->place);
        ok = operation->meaning.effect == HRR_EFFECT_REMOVE_EDGES ||
             hrr_node_set_add(&second->dependencies, first->place, error);
    }
    free(from.items);
    free(to.items);
    return ok;
}

static bool is_chain_in_order(const struct hrr_graph *graph, const struct hrr_numbers *order)
{
    for (size_t i = 1; i < order->count; i++) {
        const struct hrr_numbers *dependencies = &graph->nodes[order->items[i]]->dependencies;
        bool follows = false;

        for (size_t j = 0; j < dependencies->count; j++)
            follows |= dependencies->items[j] == order->items[i - 1];
        if (!follows || order->items[i - 1] > order->items[i])
            return false;
    }
    return true;
}

/* Runtimes list nodes in their own orders, which agree only for a chain made in order. */
static bool list_nodes(struct hrr_graph *graph, const struct hrr_operation *operation,
                       struct hrr_error *error)
{
    struct hrr_numbers handles = {0}, order = {0};
    bool ok =
        list_of(operation, HRR_ROLE_NODE, &handles, error) && hrr_graph_sort(graph, &order, error);
    bool known = ok && handles.count >= order.count && is_chain_in_order(graph, &order) &&
                 (handles.count == order.count || handles.items[order.count] == 0);

    for (size_t i = 0; known && ok && i < order.count; i++) {
        struct hrr_vertex *node = graph->nodes[order.items[i]];

        ok = node->handle != 0 ||
             hrr_vertex_bind(node, handles.items[i], hrr_edits_birth(operation), error);
    }
    free(handles.items);
    free(order.items);
    return ok;
}

/* The node may be in any graph that still has nodes without handles. */
static void doubt_unrevealed(struct hrr_graphs *graphs)
{
    for (struct hrr_map_entry *entry = NULL; (entry = hrr_map_next(&graphs->graphs, entry));) {
        struct hrr_graph *graph = entry->pointer;

        for (size_t i = 0; !graph->misses_change && i < graph->count; i++) {
            if (graph->nodes[i] && graph->nodes[i]->handle == 0)
                miss_change(graph, UNKNOWN_NODE);
        }
    }
}

/* The node that a call changes: in its executable graph, if it names one. */
static struct hrr_vertex *changed_node(struct hrr_graphs *graphs,
                                       const struct hrr_operation *operation)
{
    struct hrr_vertex *node = hrr_map_get(&graphs->nodes, operation->node);
    struct hrr_graph *exec = hrr_map_get(&graphs->execs, operation->exec);

    if (!operation->names_exec) {
        if (!node)
            doubt_unrevealed(graphs);
        return node;
    }
    node = node && exec ? hrr_graph_find_clone(exec, node) : NULL;
    if (exec && !node)
        miss_change(exec, UNKNOWN_NODE);
    return node;
}

static void forget_exec(struct hrr_graphs *graphs, uint64_t handle)
{
    hrr_graph_free(hrr_map_get(&graphs->execs, handle));
    hrr_map_remove(&graphs->execs, handle);
}

/* Another thread may be given a handle while the call that destroys it is still returning. */
void hrr_edits_enter(struct hrr_graphs *graphs, const struct hrr_operation *operation)
{
    uint64_t entry = operation->recorded ? operation->recorded->entry_order : 0;
    unsigned effect = operation->failed ? HRR_EFFECT_NONE : operation->meaning.effect;
    struct hrr_graph *graph;
    struct hrr_vertex *node;

    if (effect == HRR_EFFECT_DESTROY_GRAPH) {
        graph = hrr_map_get(&graphs->graphs, operation->graph);
        if (graph && graph->depth == 0 && graph->born <= entry)
            hrr_graph_free(graph);
    } else if (effect == HRR_EFFECT_DESTROY_EXEC) {
        graph = hrr_map_get(&graphs->execs, operation->exec);
        if (graph && graph->born <= entry)
            forget_exec(graphs, operation->exec);
    } else if (effect == HRR_EFFECT_DESTROY_NODE) {
        node = changed_node(graphs, operation);
        if (node && node->born <= entry)
            hrr_vertex_free(node);
    }
}

static bool instantiate(struct hrr_graphs *graphs, const struct hrr_graph *graph,
                        const struct hrr_operation *operation, struct hrr_error *error)
{
    struct hrr_graph *exec;

    forget_exec(graphs, operation->exec);
    if (!graph)
        return true;
    exec = hrr_graph_clone(graph, 0, error);
    if (!exec)
        return false;
    exec->born = hrr_edits_birth(operation);
    return hrr_map_put(&graphs->execs, operation->exec, exec) || hrr_fail_memory(error);
}

static size_t count_nodes(const struct hrr_graph *graph)
{
    size_t count = 0;

    for (size_t place = 0; place < graph->count; place++)
        count += graph->nodes[place] != NULL;
    return count;
}

static bool update_exec(struct hrr_graph *exec, struct hrr_graph *graph, bool failed,
                        struct hrr_error *error)
{
    if (graph && !failed)
        return hrr_graph_update(exec, graph, error);
    /* The runtime counts the nodes first, and then sets them one by one until one fails. */
    if (!graph)
        miss_change(exec, "it was updated from a graph whose making was not recorded");
    else if (count_nodes(graph) == count_nodes(exec))
        miss_change(exec, "an update of it failed, perhaps half-way");
    return true;
}

static bool bind_new(struct hrr_graph *graph, const struct hrr_operation *operation,
                     struct hrr_error *error)
{
    return graph && hrr_graph_bind(graph, operation->graph, hrr_edits_birth(operation), error);
}

bool hrr_edits_leave(struct hrr_graphs *graphs, const struct hrr_operation *operation,
                     struct hrr_error *error)
{
    struct hrr_graph *graph =
        operation->graph ? hrr_map_get(&graphs->graphs, operation->graph) : NULL;
    struct hrr_graph *other;
    struct hrr_vertex *node;

    if (operation->failed && operation->meaning.effect != HRR_EFFECT_UPDATE_EXEC)
        return true;
    switch (operation->meaning.effect) {
    case HRR_EFFECT_CREATE_GRAPH:
        return bind_new(hrr_graph_new(graphs, error), operation, error);
    case HRR_EFFECT_CLONE_GRAPH:
        other = hrr_map_get(&graphs->graphs, operation->original);
        return !other || bind_new(hrr_graph_clone(other, 0, error), operation, error);
    case HRR_EFFECT_ADD_NODE:
        node = graph ? hrr_edits_add_node(graph, operation, error) : NULL;
        return !graph ||
               (node && hrr_edits_add_dependencies(graph, operation, &node->dependencies, error));
    case HRR_EFFECT_ADD_EDGES:
    case HRR_EFFECT_REMOVE_EDGES:
        return !graph || change_edges(graph, operation, error);
    case HRR_EFFECT_LIST_NODES:
        return !graph || list_nodes(graph, operation, error);
    case HRR_EFFECT_SET_NODE:
        node = changed_node(graphs, operation);
        return !node || set_node(node, operation, error);
    case HRR_EFFECT_ENABLE_NODE:
        node = changed_node(graphs, operation);
        if (node)
            node->enabled = operation->flags != 0;
        return true;
    case HRR_EFFECT_SET_NODE_ATTRIBUTE:
        graphs->has_cooperative_node |= operation->geometry.is_cooperative;
        return true;
    case HRR_EFFECT_FIND_CLONE:
        node = hrr_map_get(&graphs->nodes, operation->original);
        node = node && graph ? hrr_graph_find_clone(graph, node) : NULL;
        return !node || hrr_vertex_bind(node, operation->node, hrr_edits_birth(operation), error);
    case HRR_EFFECT_FIND_CHILD:
        node = changed_node(graphs, operation);
        return !node || !node->child ||
               hrr_graph_bind(node->child, operation->child, hrr_edits_birth(operation), error);
    case HRR_EFFECT_INSTANTIATE:
        return instantiate(graphs, graph, operation, error);
    case HRR_EFFECT_UPDATE_EXEC:
        other = hrr_map_get(&graphs->execs, operation->exec);
        return !other || update_exec(other, graph, operation->failed, error);
    default:
        return true;
    }
}
