#include "runtime/memory/graphs.h"

#include "generated/hrr_api_args.h"
#include "model/graph/edits.h"
#include "runtime/caveat.h"
#include "runtime/last_error.h"
#include "runtime/memory/boxes.h"
#include "runtime/session.h"

#include <stdlib.h>

static void *keep_use(const struct hrr_operation *operation, bool *failed)
{
    const struct hrr_use *use = &((const struct hrr_capture_observation *)operation)->use;
    if (hrr_use_is_empty(use))
        return NULL;
    struct hrr_use *copy = calloc(1, sizeof *copy);
    *failed = !copy;
    if (copy)
        hrr_use_add(copy, use);
    return copy;
}

static void release_use(void *use)
{
    hrr_use_free(use);
    free(use);
}

void hrr_graph_uses_start(struct hrr_graphs *graphs)
{
    graphs->keep = keep_use;
    graphs->release = release_use;
}

void hrr_graph_uses_collect(struct hrr_observer *observer,
                            struct hrr_capture_observation *observation)
{
    struct hrr_graphs *graphs = &observer->model.graphs;
    struct hrr_graph_listing listing = {0};
    struct hrr_error error;
    hrr_lock(&observer->lock);
    if (graphs->content_count &&
        !hrr_graphs_list(graphs, observation->operation.exec, &listing, &error))
        hrr_capture_stop(&error);
    for (size_t i = 0; i < listing.count; i++)
        if (listing.nodes[i].enabled && listing.nodes[i].content)
            hrr_use_add(&observation->use, listing.nodes[i].content);
    hrr_unlock(&observer->lock);
    if (listing.misses_change)
        hrr_capture_blind_spot("graph",
                               "the host memory that a graph uses may be missed, since %s: record "
                               "the program with graphs turned off",
                               listing.doubt);
}

static bool ask_capture(uint64_t stream, uint64_t *newest_node)
{
    int status = 0;
    unsigned long long id;
    void *graph = NULL;
    void *const *newest = NULL;
    size_t count = 0;
    struct hrr_args_hipStreamGetCaptureInfo_v2 question = {
        .stream = hrr_memory_at(stream),
        .captureStatus_out = (void *)&status,
        .id_out = (void *)&id,
        .graph_out = (void *)&graph,
        .dependencies_out = (void *)&newest,
        .numDependencies_out = (void *)&count,
    };
    bool answered = hrr_capture_ask(HRR_API_hipStreamGetCaptureInfo_v2, &question) == 0;
    *newest_node = answered && newest && count == 1 ? (uintptr_t)newest[0] : 0;
    return !answered || status != 0;
}

uint64_t hrr_graph_newest_node(uint64_t stream)
{
    uint64_t node;
    return ask_capture(stream, &node) ? node : 0;
}

bool hrr_graph_is_capturing(uint64_t stream)
{
    uint64_t node;
    return ask_capture(stream, &node);
}

/* For free(). */
static uint64_t *list_nodes(uint64_t graph, size_t *count)
{
    struct hrr_args_hipGraphGetNodes question = {.graph = hrr_memory_at(graph), .numNodes = count};
    *count = 0;
    if (hrr_capture_ask(HRR_API_hipGraphGetNodes, &question) == 0 && *count)
        question.nodes = calloc(*count, sizeof(uint64_t));
    if (!question.nodes || hrr_capture_ask(HRR_API_hipGraphGetNodes, &question) != 0)
        *count = 0;
    return question.nodes;
}

/* Tells the model what the program would have learnt by a call. Returns if `node` holds a graph. */
static bool tell(struct hrr_observer *observer, struct hrr_operation answer)
{
    struct hrr_error error;
    hrr_lock(&observer->lock);
    if (!hrr_edits_leave(&observer->model.graphs, &answer, &error))
        hrr_capture_stop(&error);
    const struct hrr_vertex *node = hrr_map_get(&observer->model.graphs.nodes, answer.node);
    bool has_child = node && node->child;
    hrr_unlock(&observer->lock);
    return has_child;
}

static uint64_t reveal_child(struct hrr_observer *observer, uint64_t node)
{
    uint64_t child = 0;
    if (hrr_capture_ask(
            HRR_API_hipGraphChildGraphNodeGetGraph,
            &(struct hrr_args_hipGraphChildGraphNodeGetGraph){hrr_memory_at(node), &child}) == 0)
        tell(observer, (struct hrr_operation){
                           .meaning.effect = HRR_EFFECT_FIND_CHILD, .node = node, .child = child});
    return child;
}

/* The runtime lists a graph and its copy alike. */
static void reveal(struct hrr_observer *observer, uint64_t original, uint64_t copy)
{
    size_t count = 0, copy_count = 0;
    uint64_t *nodes = original && copy ? list_nodes(original, &count) : NULL;
    uint64_t *copies = count ? list_nodes(copy, &copy_count) : NULL;
    for (size_t i = 0; count == copy_count && i < count; i++)
        if (tell(observer, (struct hrr_operation){.meaning.effect = HRR_EFFECT_FIND_CLONE,
                                                  .graph = copy,
                                                  .original = nodes[i],
                                                  .node = copies[i]}))
            reveal(observer, reveal_child(observer, nodes[i]), reveal_child(observer, copies[i]));
    free(nodes);
    free(copies);
}

void hrr_graph_reveal_copy(struct hrr_observer *observer, const struct hrr_operation *operation)
{
    if (operation->meaning.effect == HRR_EFFECT_CLONE_GRAPH)
        reveal(observer, operation->original, operation->graph);
    else if (operation->meaning.effect == HRR_EFFECT_ADD_NODE && operation->child)
        reveal(observer, operation->child, reveal_child(observer, operation->node));
}
