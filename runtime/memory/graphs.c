#include "runtime/memory/graphs.h"

#include "api/leaves.h"
#include "api/slot.h"
#include "common/array.h"
#include "generated/hrr_api.h"
#include "runtime/readable.h"
#include "runtime/session.h"

#include <stdlib.h>

struct node {
    uint64_t handle;
    bool disabled;
    struct hrr_use use;
};

/* Only the nodes that touch host memory. */
struct graph {
    struct node *nodes;
    size_t count;
    size_t capacity;
    /* For a graph that the runtime made to be a node's child: that node's graph. */
    uint64_t parent;
};

static struct graph *make_graph(struct hrr_graph_uses *uses, uint64_t handle)
{
    struct graph *graph = hrr_map_get(&uses->graphs, handle);
    if (graph)
        return graph;
    graph = calloc(1, sizeof *graph);
    if (graph && hrr_map_put(&uses->graphs, handle, graph))
        return graph;
    free(graph);
    hrr_capture_out_of_memory();
    return NULL;
}

static struct graph *take_graph(struct hrr_graph_uses *uses, uint64_t handle)
{
    struct graph *graph = hrr_map_get(&uses->graphs, handle);
    hrr_map_remove(&uses->graphs, handle);
    return graph;
}

static void free_graph(struct graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->count; i++)
        hrr_use_free(&graph->nodes[i].use);
    free(graph->nodes);
    free(graph);
}

void hrr_graph_uses_destroy(struct hrr_graph_uses *uses, uint64_t graph)
{
    free_graph(take_graph(uses, graph));
}

static struct node *find_node(const struct hrr_graph_uses *uses, uint64_t graph, uint64_t handle)
{
    const struct graph *found = hrr_map_get(&uses->graphs, graph);
    for (size_t i = 0; found && handle && i < found->count; i++)
        if (found->nodes[i].handle == handle)
            return &found->nodes[i];
    return NULL;
}

static struct node *add_node(struct hrr_graph_uses *uses, uint64_t graph, uint64_t handle)
{
    struct graph *owner = make_graph(uses, graph);
    if (owner && owner->parent)
        owner = make_graph(uses, owner->parent);
    if (!owner || !HRR_ARRAY_RESERVE(owner->nodes, owner->capacity, owner->count + 1)) {
        hrr_capture_out_of_memory();
        return NULL;
    }
    owner->nodes[owner->count].handle = handle;
    return &owner->nodes[owner->count++];
}

static void set_owner(struct hrr_graph_uses *uses, uint64_t node, uint64_t graph)
{
    struct hrr_map_entry *entry = hrr_map_insert(&uses->owners, node);
    if (entry)
        entry->number = graph;
    else
        hrr_capture_out_of_memory();
}

static uint64_t owner_of(const struct hrr_graph_uses *uses, uint64_t node)
{
    const struct hrr_map_entry *entry = hrr_map_find(&uses->owners, node);
    return entry ? entry->number : 0;
}

void hrr_graph_uses_set(struct hrr_graph_uses *uses, uint64_t graph, uint64_t node,
                        const struct hrr_use *use)
{
    struct node *found = find_node(uses, graph, node);
    if (!found && !hrr_use_is_empty(use))
        found = add_node(uses, graph, node);
    if (!found)
        return;
    hrr_use_free(&found->use);
    hrr_use_add(&found->use, use);
}

void hrr_graph_uses_collect(const struct hrr_graph_uses *uses, uint64_t graph, struct hrr_use *use)
{
    const struct graph *found = hrr_map_get(&uses->graphs, graph);
    for (size_t i = 0; found && i < found->count; i++)
        if (!found->nodes[i].disabled)
            hrr_use_add(use, &found->nodes[i].use);
}

/* An executable graph that is updated still knows its nodes by their first handles. */
static void copy_graph(struct hrr_graph_uses *uses, uint64_t to, uint64_t from, bool update)
{
    struct graph *old = take_graph(uses, to);
    const struct graph *source = hrr_map_get(&uses->graphs, from);
    bool same_nodes = update && old && source && old->count == source->count;
    for (size_t i = 0; source && i < source->count; i++) {
        const struct node *named = same_nodes ? &old->nodes[i] : &source->nodes[i];
        struct node *node = add_node(uses, to, named->handle);
        if (!node)
            break;
        node->disabled = named->disabled;
        hrr_use_add(&node->use, &source->nodes[i].use);
    }
    free_graph(old);
}

static struct hrr_slot slot_of(const struct hrr_capture_call *call, unsigned role)
{
    return hrr_slot_by_role(call->signature->arguments, call->arguments, role);
}

static uint64_t value_of(const struct hrr_capture_call *call, unsigned role)
{
    return hrr_leaf_load(hrr_leaf_by_role(call->signature->arguments, call->arguments, NULL, role),
                         0);
}

struct visit {
    struct hrr_graph_uses *uses;
    struct hrr_use *use;
    uint64_t graph;
};

static void collect_child(const struct hrr_leaf *leaf, void *context)
{
    const struct visit *visit = context;
    if (leaf->type->shape == HRR_SHAPE_HANDLE && leaf->type->kind == HRR_HANDLE_GRAPH)
        hrr_graph_uses_collect(visit->uses, hrr_leaf_load(*leaf, 0), visit->use);
}

static void own_node(const struct hrr_leaf *leaf, void *context)
{
    const struct visit *visit = context;
    set_owner(visit->uses, hrr_leaf_load(*leaf, 0), visit->graph);
}

static void set_node(struct hrr_graph_uses *uses, const struct hrr_capture_call *call,
                     uint64_t graph, const struct hrr_use *own)
{
    struct hrr_use use = {0};
    struct visit visit = {.uses = uses, .use = &use};
    struct hrr_slot child = slot_of(call, HRR_ROLE_CHILD);
    struct hrr_slot settings = slot_of(call, HRR_ROLE_SETTINGS);
    hrr_use_add(&use, own);
    hrr_leaves_visit(child.field ? &child : &settings, NULL, collect_child, &visit);
    hrr_graph_uses_set(uses, graph, value_of(call, HRR_ROLE_NODE), &use);
    hrr_use_free(&use);
}

static void follow_node(struct hrr_graph_uses *uses, const struct hrr_capture_call *call,
                        const struct hrr_use *use)
{
    uint64_t handle = value_of(call, HRR_ROLE_NODE);
    uint64_t exec = value_of(call, HRR_ROLE_EXEC);
    uint64_t graph = value_of(call, HRR_ROLE_GRAPH);
    struct node *node;
    struct graph *child;
    switch (call->function->effect) {
    case HRR_EFFECT_ADD_NODE:
        set_owner(uses, handle, graph);
        set_node(uses, call, graph, use);
        break;
    case HRR_EFFECT_SET_NODE:
        set_node(uses, call, exec ? exec : owner_of(uses, handle), use);
        break;
    case HRR_EFFECT_DESTROY_NODE:
        hrr_graph_uses_set(uses, owner_of(uses, handle), handle, &(struct hrr_use){0});
        hrr_map_remove(&uses->owners, handle);
        break;
    case HRR_EFFECT_ENABLE_NODE:
        node = find_node(uses, exec, handle);
        if (node)
            node->disabled = !value_of(call, HRR_ROLE_FLAGS);
        break;
    case HRR_EFFECT_FIND_CLONE:
        set_owner(uses, handle, graph);
        node = find_node(uses, graph, value_of(call, HRR_ROLE_ORIGINAL));
        if (node)
            node->handle = handle;
        break;
    default:
        child = make_graph(uses, value_of(call, HRR_ROLE_CHILD));
        if (child)
            child->parent = owner_of(uses, handle);
        break;
    }
}

bool hrr_graph_uses_wants(unsigned effect)
{
    switch (effect) {
    case HRR_EFFECT_ADD_NODE:
    case HRR_EFFECT_SET_NODE:
    case HRR_EFFECT_DESTROY_NODE:
    case HRR_EFFECT_ENABLE_NODE:
    case HRR_EFFECT_FIND_CLONE:
    case HRR_EFFECT_FIND_CHILD:
    case HRR_EFFECT_LIST_NODES:
    case HRR_EFFECT_CLONE_GRAPH:
    case HRR_EFFECT_INSTANTIATE:
    case HRR_EFFECT_UPDATE_EXEC:
        return true;
    default:
        return false;
    }
}

void hrr_graph_uses_follow(struct hrr_graph_uses *uses, const struct hrr_capture_call *call,
                           const struct hrr_use *use)
{
    unsigned effect = call->function->effect;
    uint64_t graph = value_of(call, HRR_ROLE_GRAPH);
    struct hrr_slot nodes = slot_of(call, HRR_ROLE_NODE);
    switch (effect) {
    case HRR_EFFECT_LIST_NODES:
        hrr_leaves_visit(&nodes, hrr_capture_readable, own_node,
                         &(struct visit){.uses = uses, .graph = graph});
        break;
    case HRR_EFFECT_CLONE_GRAPH:
        copy_graph(uses, graph, value_of(call, HRR_ROLE_ORIGINAL), false);
        break;
    case HRR_EFFECT_INSTANTIATE:
    case HRR_EFFECT_UPDATE_EXEC:
        copy_graph(uses, value_of(call, HRR_ROLE_EXEC), graph, effect == HRR_EFFECT_UPDATE_EXEC);
        break;
    default:
        follow_node(uses, call, use);
        break;
    }
}
