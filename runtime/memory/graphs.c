#include "runtime/memory/graphs.h"

#include "common/arithmetic.h"
#include "generated/hrr_api.h"
#include "model/api/leaves.h"
#include "model/api/slot.h"
#include "runtime/caveat.h"
#include "runtime/memory/nodes.h"
#include "runtime/session.h"

#include <stdlib.h>

/* A copy of its graph's list. Calls go on naming its nodes by the handles that they had there. */
struct exec {
    struct hrr_node_list nodes;
    struct hrr_use total; /* of those that are enabled */
    bool total_is_current;
};

struct step {
    struct hrr_graph_uses *uses;
    struct hrr_lock *lock;
    const struct hrr_capture_call *call;
};

static uint64_t value_of(const struct step *step, unsigned role)
{
    const struct hrr_capture_call *call = step->call;
    return hrr_leaf_load(hrr_leaf_by_role(call->signature->arguments, call->arguments, NULL, role),
                         0);
}

static void replace(struct hrr_use *use, const struct hrr_use *by)
{
    hrr_use_free(use);
    if (by)
        hrr_use_add(use, by);
}

/* Needs the lock. */
static void put_use(struct hrr_graph_uses *uses, uint64_t node, const struct hrr_use *use)
{
    struct hrr_use *kept = hrr_map_get(&uses->nodes, node);
    if (kept) {
        hrr_map_remove(&uses->nodes, node);
        hrr_use_free(kept);
        free(kept);
    }
    if (hrr_use_is_empty(use))
        return;
    kept = calloc(1, sizeof *kept);
    if (kept && hrr_map_put(&uses->nodes, node, kept)) {
        hrr_use_add(kept, use);
    } else {
        free(kept);
        hrr_capture_out_of_memory();
    }
}

void hrr_graph_uses_set(struct hrr_graph_uses *uses, struct hrr_lock *lock, uint64_t node,
                        const struct hrr_use *use)
{
    hrr_lock(lock);
    put_use(uses, node, use);
    hrr_unlock(lock);
}

static bool any_node_has_use(const struct step *step)
{
    hrr_lock(step->lock);
    bool any = step->uses->nodes.count > 0;
    hrr_unlock(step->lock);
    return any;
}

/* Adds a graph's nodes to a list, with what they do. */
static void read_graph(const struct step *step, uint64_t graph, struct hrr_node_list *list)
{
    size_t first = list->count;
    hrr_node_list_add_graph(list, graph);
    hrr_lock(step->lock);
    for (size_t i = first; i < list->count; i++)
        if (list->items[i].uses_memory)
            replace(&list->items[i].use, hrr_map_get(&step->uses->nodes, list->items[i].handle));
    hrr_unlock(step->lock);
}

/* The runtime takes no graph of another shape, so this means that we no longer understand it. */
static void expect_same_shape(size_t count, size_t other)
{
    if (count != other)
        hrr_capture_caveat("graph", "the nodes of a graph could not be paired with those of its "
                                    "copy, so the host memory that they use may be missed");
}

/* Gives the nodes of `to` the uses of those at the same places in `from`. */
static void write_nodes(const struct step *step, const struct hrr_node_list *to,
                        const struct hrr_node_list *from)
{
    expect_same_shape(to->count, from->count);
    hrr_lock(step->lock);
    for (size_t i = 0; i < hrr_lesser(to->count, from->count); i++)
        put_use(step->uses, to->items[i].handle, &from->items[i].use);
    hrr_unlock(step->lock);
}

/* Needs the lock. NULL if the executable graph has no such node. */
static struct hrr_listed_node *change_exec_node(const struct step *step)
{
    struct exec *exec = hrr_map_get(&step->uses->execs, value_of(step, HRR_ROLE_EXEC));
    uint64_t handle = value_of(step, HRR_ROLE_NODE);
    for (size_t i = 0; exec && i < exec->nodes.count; i++) {
        if (exec->nodes.items[i].handle == handle) {
            exec->total_is_current = false;
            return &exec->nodes.items[i];
        }
    }
    return NULL;
}

static void write_exec_nodes(struct hrr_listed_node *to, size_t count,
                             const struct hrr_node_list *from)
{
    expect_same_shape(count, from->count);
    for (size_t i = 0; i < hrr_lesser(count, from->count); i++)
        replace(&to[i].use, &from->items[i].use);
}

static void note_child(const struct hrr_leaf *leaf, void *child)
{
    if (leaf->type->shape == HRR_SHAPE_HANDLE && leaf->type->kind == HRR_HANDLE_GRAPH)
        *(uint64_t *)child = hrr_leaf_load(*leaf, 0);
}

/* The graph that a call gives to its node, or 0. */
static uint64_t child_of(const struct step *step)
{
    const struct hrr_capture_call *call = step->call;
    struct hrr_slot settings =
        hrr_slot_by_role(call->signature->arguments, call->arguments, HRR_ROLE_SETTINGS);
    uint64_t child = value_of(step, HRR_ROLE_CHILD);
    if (!child)
        hrr_leaves_visit(&settings, NULL, note_child, &child);
    return child;
}

static void set_node(const struct step *step, const struct hrr_use *use)
{
    uint64_t node = value_of(step, HRR_ROLE_NODE);
    uint64_t child = child_of(step);
    struct hrr_node_list given = {0};
    read_graph(step, child, &given);
    if (value_of(step, HRR_ROLE_EXEC)) {
        hrr_lock(step->lock);
        struct hrr_listed_node *found = change_exec_node(step);
        expect_same_shape(found != NULL, 1);
        if (found) {
            replace(&found->use, use);
            write_exec_nodes(found + 1, found->descendants, &given);
        }
        hrr_unlock(step->lock);
    } else {
        hrr_graph_uses_set(step->uses, step->lock, node, use);
        struct hrr_node_list copied = {0};
        hrr_node_list_add_graph(&copied, child ? hrr_node_child(node) : 0);
        write_nodes(step, &copied, &given);
        hrr_node_list_free(&copied);
    }
    hrr_node_list_free(&given);
}

static void enable_node(const struct step *step)
{
    hrr_lock(step->lock);
    struct hrr_listed_node *node = change_exec_node(step);
    if (node)
        node->disabled = !value_of(step, HRR_ROLE_FLAGS);
    hrr_unlock(step->lock);
}

static void clone_graph(const struct step *step)
{
    struct hrr_node_list original = {0};
    struct hrr_node_list clone = {0};
    read_graph(step, value_of(step, HRR_ROLE_ORIGINAL), &original);
    hrr_node_list_add_graph(&clone, value_of(step, HRR_ROLE_GRAPH));
    write_nodes(step, &clone, &original);
    hrr_node_list_free(&original);
    hrr_node_list_free(&clone);
}

/* Needs the lock. */
static void destroy_exec(struct hrr_graph_uses *uses, uint64_t handle)
{
    struct exec *exec = hrr_map_get(&uses->execs, handle);
    if (!exec)
        return;
    hrr_map_remove(&uses->execs, handle);
    hrr_node_list_free(&exec->nodes);
    hrr_use_free(&exec->total);
    free(exec);
}

static void instantiate(const struct step *step)
{
    uint64_t handle = value_of(step, HRR_ROLE_EXEC);
    struct exec *exec = calloc(1, sizeof *exec);
    if (!exec) {
        hrr_capture_out_of_memory();
        return;
    }
    read_graph(step, value_of(step, HRR_ROLE_GRAPH), &exec->nodes);
    hrr_lock(step->lock);
    destroy_exec(step->uses, handle);
    if (!hrr_map_put(&step->uses->execs, handle, exec)) {
        hrr_node_list_free(&exec->nodes);
        free(exec);
        hrr_capture_out_of_memory();
    }
    hrr_unlock(step->lock);
}

static void update_exec(const struct step *step)
{
    /* A server may update a large graph for each launch, and few such graphs use host memory. */
    bool has_uses = any_node_has_use(step);
    struct hrr_node_list given = {0};
    read_graph(step, has_uses ? value_of(step, HRR_ROLE_GRAPH) : 0, &given);
    hrr_lock(step->lock);
    struct exec *exec = hrr_map_get(&step->uses->execs, value_of(step, HRR_ROLE_EXEC));
    if (exec) {
        exec->total_is_current = false;
        for (size_t i = 0; i < exec->nodes.count; i++)
            hrr_use_free(&exec->nodes.items[i].use);
        if (has_uses)
            write_exec_nodes(exec->nodes.items, exec->nodes.count, &given);
    }
    hrr_unlock(step->lock);
    hrr_node_list_free(&given);
}

bool hrr_graph_uses_wants(unsigned effect)
{
    return effect == HRR_EFFECT_ADD_NODE || effect == HRR_EFFECT_SET_NODE ||
           effect == HRR_EFFECT_ENABLE_NODE || effect == HRR_EFFECT_CLONE_GRAPH ||
           effect == HRR_EFFECT_INSTANTIATE || effect == HRR_EFFECT_UPDATE_EXEC;
}

void hrr_graph_uses_follow(struct hrr_graph_uses *uses, struct hrr_lock *lock,
                           const struct hrr_capture_call *call, const struct hrr_use *use)
{
    const struct step step = {uses, lock, call};
    switch (call->function->effect) {
    case HRR_EFFECT_ENABLE_NODE:
        enable_node(&step);
        break;
    case HRR_EFFECT_CLONE_GRAPH:
        clone_graph(&step);
        break;
    case HRR_EFFECT_INSTANTIATE:
        instantiate(&step);
        break;
    case HRR_EFFECT_UPDATE_EXEC:
        update_exec(&step);
        break;
    default:
        set_node(&step, use);
        break;
    }
}

void hrr_graph_uses_destroy_exec(struct hrr_graph_uses *uses, struct hrr_lock *lock, uint64_t exec)
{
    hrr_lock(lock);
    destroy_exec(uses, exec);
    hrr_unlock(lock);
}

void hrr_graph_uses_collect(const struct hrr_graph_uses *uses, struct hrr_lock *lock, uint64_t exec,
                            struct hrr_use *use)
{
    hrr_lock(lock);
    struct exec *found = hrr_map_get(&uses->execs, exec);
    if (found && !found->total_is_current) {
        hrr_use_free(&found->total);
        for (size_t i = 0; i < found->nodes.count; i++)
            if (!found->nodes.items[i].disabled)
                hrr_use_add(&found->total, &found->nodes.items[i].use);
        found->total_is_current = true;
    }
    if (found)
        hrr_use_add(use, &found->total);
    hrr_unlock(lock);
}
