#include "playback/engine/graphs.h"

#include "common/map.h"
#include "model/api/leaves.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"
#include "playback/options.h"

#include <hrr/archive.h>
#include <stdlib.h>

/* Graphs go by their live handles, since a capture's graph has no recorded one until it ends. */
struct hrr_graphs {
    struct hrr_map incomplete;  /* to the name of the function that was refused */
    struct hrr_map owners;      /* from nodes that calls added, to their graphs */
    const char *all_incomplete; /* a node of an unknown graph could not be changed */
};

struct hrr_graphs *hrr_graphs_new(void)
{
    return calloc(1, sizeof(struct hrr_graphs));
}

/* 0 if the call has no such parameter, or its handle is not bound. */
static uint64_t live_handle(const struct hrr_replay_call *call, unsigned role, unsigned kind)
{
    const struct hrr_value *value = hrr_replay_recorded(call, role);
    uint64_t live = 0;

    if (value && value->kind == HRR_VALUE_HANDLE)
        hrr_handles_find(call->replay->handles, kind, value->number, &live);
    return live;
}

static uint64_t graph_of(const struct hrr_replay_call *call, unsigned role)
{
    return live_handle(call, role, HRR_HANDLE_GRAPH);
}

static uint64_t exec_of(const struct hrr_replay_call *call)
{
    return live_handle(call, HRR_ROLE_EXEC, HRR_HANDLE_EXEC);
}

/* The graph that an add_node or set_node call puts into its node, or 0. */
static uint64_t child_of(const struct hrr_replay_call *call)
{
    const struct hrr_value *settings = hrr_replay_recorded(call, HRR_ROLE_SETTINGS);
    const struct hrr_value *arm = hrr_value_find(hrr_value_find(settings, "union"), "graph");
    uint64_t live = graph_of(call, HRR_ROLE_CHILD);

    if (!live)
        hrr_handles_find(call->replay->handles, HRR_HANDLE_GRAPH,
                         hrr_value_number(hrr_value_find(arm, "graph"), 0), &live);
    return live;
}

static const char *lack_of(const struct hrr_graphs *graphs, uint64_t live)
{
    const char *lack = hrr_map_get(&graphs->incomplete, live);

    return lack || !live ? lack : graphs->all_incomplete;
}

static void mark(struct hrr_replay_call *call, uint64_t live, const char *lack)
{
    if (live && lack && !hrr_map_put(&call->replay->graphs->incomplete, live, (void *)lack))
        hrr_replay_fail_memory(call);
}

bool hrr_graphs_admit(struct hrr_replay_call *call)
{
    struct hrr_graphs *graphs = call->replay->graphs;
    const char *lack = NULL;

    if (graphs->incomplete.count == 0 && !graphs->all_incomplete)
        return true;
    switch (call->function->effect) {
    case HRR_EFFECT_INSTANTIATE:
    case HRR_EFFECT_UPDATE_EXEC:
        lack = lack_of(graphs, graph_of(call, HRR_ROLE_GRAPH));
        break;
    case HRR_EFFECT_LAUNCH_GRAPH:
        lack = hrr_map_get(&graphs->incomplete, exec_of(call));
        break;
    case HRR_EFFECT_DESTROY_GRAPH:
        hrr_map_remove(&graphs->incomplete, graph_of(call, HRR_ROLE_GRAPH));
        break;
    case HRR_EFFECT_DESTROY_EXEC:
        hrr_map_remove(&graphs->incomplete, exec_of(call));
        break;
    default:
        break;
    }
    return !lack || hrr_replay_refuse(call, "its graph is incomplete, since %s was refused", lack);
}

static uint64_t graph_being_captured(const struct hrr_replay_call *call)
{
    uint64_t stream = live_handle(call, HRR_ROLE_STREAM, HRR_HANDLE_STREAM);
    unsigned long long identity = 0;
    const void *dependencies = NULL;
    size_t dependency_count = 0;
    void *graph = NULL;
    int status = 0;

    if (!stream && call->function->per_thread)
        stream = HRR_STREAM_PER_THREAD;
    if (stream)
        HRR_HIP(hipStreamGetCaptureInfo_v2, (void *)stream, (void *)&status, (void *)&identity,
                (void *)&graph, (void *)&dependencies, (void *)&dependency_count);
    return status ? (uintptr_t)graph : 0;
}

/* The graph, executable or not, that a call changes. 0 if it changes none, or that is unknown. */
static uint64_t changed_graph(const struct hrr_replay_call *call)
{
    const struct hrr_map_entry *owner = hrr_map_find(
        &call->replay->graphs->owners, live_handle(call, HRR_ROLE_NODE, HRR_HANDLE_NODE));

    switch (call->function->effect) {
    case HRR_EFFECT_ADD_NODE:
    case HRR_EFFECT_ADD_EDGES:
    case HRR_EFFECT_REMOVE_EDGES:
        return graph_of(call, HRR_ROLE_GRAPH);
    case HRR_EFFECT_SET_NODE:
    case HRR_EFFECT_ENABLE_NODE:
    case HRR_EFFECT_UPDATE_EXEC:
        if (hrr_replay_recorded(call, HRR_ROLE_EXEC))
            return exec_of(call);
        return owner ? owner->number : 0;
    default:
        return graph_being_captured(call);
    }
}

static void follow_refusal(struct hrr_replay_call *call)
{
    uint64_t changed = changed_graph(call);

    mark(call, changed, call->function->name);
    if (!changed && call->function->effect == HRR_EFFECT_SET_NODE &&
        !hrr_replay_recorded(call, HRR_ROLE_EXEC) &&
        live_handle(call, HRR_ROLE_NODE, HRR_HANDLE_NODE))
        call->replay->graphs->all_incomplete = call->function->name;
}

static void note_owner(struct hrr_replay_call *call)
{
    struct hrr_map_entry *entry = hrr_map_insert(&call->replay->graphs->owners,
                                                 live_handle(call, HRR_ROLE_NODE, HRR_HANDLE_NODE));

    if (entry)
        entry->number = graph_of(call, HRR_ROLE_GRAPH);
    else
        hrr_replay_fail_memory(call);
}

void hrr_graphs_follow(struct hrr_replay_call *call)
{
    const struct hrr_graphs *graphs = call->replay->graphs;
    unsigned effect = call->function->effect;

    /* Without that option, replay stops at the first refusal. */
    if (!call->replay->options->continue_on_error || call->recorded_status != HRR_HIP_SUCCESS)
        return;
    if (call->outcome == HRR_OUTCOME_REFUSED) {
        follow_refusal(call);
        return;
    }
    if (effect == HRR_EFFECT_CLONE_GRAPH)
        mark(call, graph_of(call, HRR_ROLE_GRAPH),
             lack_of(graphs, graph_of(call, HRR_ROLE_ORIGINAL)));
    if (effect == HRR_EFFECT_ADD_NODE)
        note_owner(call);
    if (effect == HRR_EFFECT_ADD_NODE || effect == HRR_EFFECT_SET_NODE)
        mark(call, changed_graph(call), lack_of(graphs, child_of(call)));
}
