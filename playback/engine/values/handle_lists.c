#include "playback/engine/values/handle_lists.h"

#include "common/arithmetic.h"
#include "common/map.h"
#include "model/api/slot.h"
#include "model/api/type.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"

#include <hrr/archive.h>

struct pairing {
    struct hrr_replay_call *call;
    unsigned kind;
    const struct hrr_value *recorded;
    void *const *live;
    size_t count;
    bool is_whole;
    struct hrr_map unpaired; /* live handles */
};

static uint64_t recorded_at(const struct pairing *pairing, size_t index)
{
    return hrr_value_number(hrr_value_at(pairing->recorded, index), 0);
}

static bool find_partner(const struct pairing *pairing, size_t index, uint64_t *partner)
{
    return hrr_handles_find(pairing->call->replay->handles, pairing->kind,
                            recorded_at(pairing, index), partner);
}

static bool bind(const struct pairing *pairing, size_t recorded_index, size_t live_index)
{
    return hrr_handles_bind(pairing->call->replay->handles, pairing->kind,
                            recorded_at(pairing, recorded_index),
                            (uintptr_t)pairing->live[live_index]);
}

static bool pair_in_order(const struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->count; i++) {
        if (!bind(pairing, i, i))
            return false;
    }
    return true;
}

static bool find_unpaired(struct pairing *pairing)
{
    uint64_t partner;

    for (size_t i = 0; i < pairing->count; i++) {
        if (!hrr_map_insert(&pairing->unpaired, (uintptr_t)pairing->live[i]))
            return false;
    }
    /* A partner that a whole list lacks has died unseen, as with a capture that failed. */
    for (size_t i = 0; pairing->is_whole && i < pairing->count; i++) {
        if (find_partner(pairing, i, &partner) && !hrr_map_find(&pairing->unpaired, partner))
            hrr_handles_release(pairing->call->replay->handles, pairing->kind,
                                recorded_at(pairing, i));
    }
    for (size_t i = 0; i < pairing->count; i++) {
        if (find_partner(pairing, i, &partner))
            hrr_map_remove(&pairing->unpaired, partner);
    }
    return true;
}

/* A list of edges repeats nodes, so a handle may have found its partner earlier in this loop. */
static bool pair_the_rest(struct pairing *pairing)
{
    uint64_t partner;
    size_t next = 0;

    for (size_t i = 0; i < pairing->count && pairing->unpaired.count > 0; i++) {
        if (find_partner(pairing, i, &partner))
            continue;
        while (!hrr_map_remove(&pairing->unpaired, (uintptr_t)pairing->live[next]))
            next++;
        if (!bind(pairing, i, next))
            return false;
    }
    return true;
}

static bool pair_across_releases(struct pairing *pairing)
{
    bool succeeded = find_unpaired(pairing);

    if (succeeded && pairing->unpaired.count > (pairing->is_whole ? 1 : 0))
        hrr_replay_note(
            pairing->call, HRR_SECTION_CAVEAT,
            "its list is paired with the recorded one by position, though another release may "
            "order it differently: if results differ, replay on the recorded release");
    succeeded = succeeded && pair_the_rest(pairing);
    hrr_map_free(&pairing->unpaired);
    return succeeded;
}

bool hrr_lists_pair(struct hrr_replay_call *call, unsigned kind, const struct hrr_value *recorded,
                    void *const *live, size_t count, bool is_whole)
{
    struct pairing pairing = {.call = call,
                              .kind = kind,
                              .recorded = recorded,
                              .live = live,
                              .count = hrr_lesser(count, hrr_value_count(recorded)),
                              .is_whole = is_whole};

    return (call->replay->same_runtime ? pair_in_order(&pairing)
                                       : pair_across_releases(&pairing)) ||
           hrr_replay_fail_memory(call);
}

/* NULL unless the node holds a graph. */
static void *child_of(const struct hrr_replay *replay, void *node)
{
    const struct hrr_type *parameters =
        replay->release->signatures[HRR_API_hipGraphNodeGetType].arguments;
    const struct hrr_enumerator *holds_graph =
        hrr_enumerator_by_name(parameters->fields[1].type->element, "hipGraphNodeTypeGraph");
    void *child = NULL;
    int type = 0;

    if (HRR_HIP(hipGraphNodeGetType, node, (void *)&type) == HRR_HIP_SUCCESS && holds_graph &&
        type == holds_graph->value)
        HRR_HIP(hipGraphChildGraphNodeGetGraph, node, (void *)&child);
    return child;
}

/* Adds the nodes of a graph, which may be NULL, and of the graphs inside it. */
static bool gather_nodes(struct hrr_replay_call *call, void *graph, struct hrr_map *all)
{
    size_t count = 0;
    void **nodes;

    if (!graph || HRR_HIP(hipGraphGetNodes, graph, NULL, (void *)&count) != HRR_HIP_SUCCESS ||
        count == 0)
        return true;
    nodes = hrr_replay_scratch(call, count * sizeof *nodes);
    if (!nodes)
        return false;
    HRR_HIP(hipGraphGetNodes, graph, (void *)nodes, (void *)&count);
    for (size_t i = 0; i < count; i++) {
        if (!hrr_map_insert(all, (uintptr_t)nodes[i]) ||
            !gather_nodes(call, child_of(call->replay, nodes[i]), all))
            return false;
    }
    return true;
}

bool hrr_lists_forget_dying(struct hrr_replay_call *call)
{
    bool is_node = call->function->effect == HRR_EFFECT_DESTROY_NODE;

    if ((!is_node && call->function->effect != HRR_EFFECT_DESTROY_GRAPH) ||
        call->replay->same_runtime || call->recorded_status != HRR_HIP_SUCCESS)
        return true;

    struct hrr_slot subject = hrr_slot_by_role(call->signature->arguments, call->arguments,
                                               is_node ? HRR_ROLE_NODE : HRR_ROLE_GRAPH);
    void *handle = hrr_slot_pointer(&subject);
    struct hrr_map dead = {0};
    bool succeeded = gather_nodes(call, is_node ? child_of(call->replay, handle) : handle, &dead) &&
                     (dead.count == 0 ||
                      hrr_handles_release_live(call->replay->handles, HRR_HANDLE_NODE, &dead));

    hrr_map_free(&dead);
    return succeeded || hrr_replay_fail_memory(call);
}
