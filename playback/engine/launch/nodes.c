#include "playback/engine/launch/nodes.h"

#include "model/graph/node_call.h"
#include "playback/engine/hip.h"
#include "playback/engine/launch/wait.h"

#include "playback/engine/code/code.h"
#include "playback/engine/lane.h"
#include "playback/engine/perform.h"
#include <stdio.h>

static bool make_call(struct hrr_node_call *made, const struct hrr_replay_call *call,
                      const struct hrr_graph_node *node)
{
    bool is_stub = node->kernel && hrr_code_is_stub(call->replay, node->kernel);

    return hrr_node_call_make(made, call->replay->release, node, is_stub, call->operation->stream);
}

/* Why the nodes cannot run one by one, or NULL. It may use `text`. */
static const char *find_obstacle(const struct hrr_replay_call *call,
                                 const struct hrr_graph_listing *listing, char *text, size_t size)
{
    struct hrr_node_call made;

    if (listing->doubt)
        return listing->doubt;
    for (size_t i = 0; i < listing->count; i++) {
        const struct hrr_graph_node *node = &listing->nodes[i];

        if (node->kind == HRR_WORK_KERNEL && node->device != call->recorded->device)
            return "it has a kernel for another device";
        if (!make_call(&made, call, node)) {
            snprintf(text, size, "its node from %s cannot run alone",
                     node->meaning->function->name);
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
                    "the graph ran whole, since %s; to apply these options to its single nodes, "
                    "record the program with graphs turned off",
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
        make_call(&made, call, &listing->nodes[i]);
        made.call.device = call->recorded->device;
        /* The age of its arguments. */
        if (made.call.api)
            made.call.index = ((const struct hrr_call *)listing->nodes[i].content)->index;
        if (made.call.api && !make(call, &made.call, i + 1))
            return false;
    }
    call->result.status = HRR_HIP_SUCCESS;
    return !hrr_report_stopped(call->replay->report);
}

bool hrr_nodes_launch(struct hrr_replay_call *call, hrr_call_maker *make)
{
    struct hrr_graphs *graphs = &call->replay->operations->model.graphs;
    struct hrr_graph_listing listing;
    struct hrr_error error;
    char text[200];

    hrr_lane_await_return(call->lane);
    if (!hrr_graphs_list(graphs, call->operation->exec, &listing, &error))
        return hrr_replay_fail(call, &error);

    const char *obstacle = find_obstacle(call, &listing, text, sizeof text);
    return obstacle ? launch_whole(call, obstacle) : launch_one_by_one(call, &listing, make);
}
