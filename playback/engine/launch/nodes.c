/* The model is used only by the thread that has the turn. */
#include "playback/engine/launch/nodes.h"

#include "archive/notes.h"
#include "model/api/leaves.h"
#include "playback/engine/hip.h"
#include "playback/engine/launch/node_call.h"
#include "playback/engine/launch/wait.h"

#include "playback/engine/lane.h"
#include "playback/engine/perform.h"
#include <stdio.h>

static struct hrr_graph_model *model;

/* The model does not follow the attributes of nodes. */
static bool has_cooperative_node;

bool hrr_nodes_start(struct hrr_replay *replay, struct hrr_error *error)
{
    model = hrr_graph_model_new(replay->process, error);
    return model != NULL;
}

void hrr_nodes_follow(struct hrr_replay_call *call)
{
    struct hrr_error error;

    if (call->parent)
        return;
    if (call->function->base == HRR_API_hipGraphKernelNodeSetAttribute &&
        hrr_note_number(hrr_value_find(&call->recorded->inputs, "value"), "cooperative"))
        has_cooperative_node = true;
    if (hrr_graph_model_wants(model, call->recorded) &&
        !hrr_graph_model_feed(model, call->recorded, &error))
        hrr_replay_fail(call, &error);
}

static uint64_t recorded_stream(const struct hrr_replay_call *call)
{
    uint64_t stream = hrr_value_number(hrr_replay_recorded(call, HRR_ROLE_STREAM), 0);

    return !stream && call->function->per_thread ? HRR_STREAM_PER_THREAD : stream;
}

/* Why the nodes cannot run one by one, or NULL. It may use `text`. */
static const char *find_obstacle(const struct hrr_replay_call *call,
                                 const struct hrr_graph_listing *listing, char *text, size_t size)
{
    struct hrr_node_call made;

    if (listing->doubt)
        return listing->doubt;
    if (has_cooperative_node)
        return "the program has made a node cooperative";
    for (size_t i = 0; i < listing->count; i++) {
        const struct hrr_graph_node *node = &listing->nodes[i];

        if (node->kind == HRR_NODE_KERNEL && node->device != call->recorded->device)
            return "it has a kernel for another device";
        if (!hrr_node_call_make(&made, call->replay, node, 0)) {
            snprintf(text, size, "no stream call can stand for its node from %s", node->call->api);
            return text;
        }
    }
    return NULL;
}

static bool launch_whole(struct hrr_replay_call *call, const char *obstacle)
{
    if (!hrr_tools_notify(HRR_ON_WHOLE_GRAPH, (struct hrr_event){.call = call, .reason = obstacle}))
        return false;
    hrr_replay_note(call, HRR_SECTION_CAVEAT,
                    "the graph ran whole, so the options did not reach its single nodes: %s",
                    obstacle);
    /* Bounds must not change under kernels that nothing keeps track of. */
    return hrr_replay_perform(call) && (call->replay->tools->needs == HRR_NEED_NOTHING ||
                                        hrr_wait_for_stream(call, hrr_call_stream(call)));
}

static bool launch_one_by_one(struct hrr_replay_call *call, const struct hrr_graph_listing *listing,
                              hrr_call_maker *make)
{
    struct hrr_node_call made;

    for (size_t i = 0; i < listing->count; i++) {
        if (hrr_report_stopped(call->replay->report))
            return false;
        hrr_node_call_make(&made, call->replay, &listing->nodes[i], recorded_stream(call));
        made.call.device = call->recorded->device;
        if (made.call.api && !make(call, &made.call, i + 1))
            return false;
    }
    call->result.status = HRR_HIP_SUCCESS;
    return !hrr_report_stopped(call->replay->report);
}

bool hrr_nodes_launch(struct hrr_replay_call *call, hrr_call_maker *make)
{
    uint64_t exec = hrr_value_number(hrr_replay_recorded(call, HRR_ROLE_EXEC), 0);
    struct hrr_graph_listing listing;
    struct hrr_error error;
    char text[200];

    hrr_lane_await_return(call->lane);
    if (!hrr_graph_model_list(model, exec, &listing, &error))
        return hrr_replay_fail(call, &error);

    const char *obstacle = find_obstacle(call, &listing, text, sizeof text);
    return obstacle ? launch_whole(call, obstacle) : launch_one_by_one(call, &listing, make);
}
