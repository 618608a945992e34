#include "model/graph/order.h"

#include <stdlib.h>

struct sort_visit {
    size_t parent;
    size_t next_dependency;
    enum {
        UNSEEN,
        OPEN,
        DONE
    } state;
};

/* Depth first, without recursion, since a captured chain may be very long. */
static bool sort_from(struct hrr_graph *graph, size_t root, struct sort_visit *visits,
                      struct hrr_numbers *order, struct hrr_error *error)
{
    visits[root].state = OPEN;
    for (size_t place = root; visits[root].state != DONE;) {
        const struct hrr_numbers *dependencies = &graph->nodes[place]->dependencies;
        struct sort_visit *visit = &visits[place];
        size_t next;

        if (visit->next_dependency == dependencies->count) {
            visit->state = DONE;
            if (!hrr_node_set_add(order, place, error))
                return false;
            place = visit->parent;
            continue;
        }
        next = dependencies->items[visit->next_dependency++];
        if (!graph->nodes[next])
            continue;
        if (visits[next].state == OPEN)
            graph->doubt = "its nodes depend on one another in a circle";
        if (visits[next].state == UNSEEN) {
            visits[next] = (struct sort_visit){.parent = place, .state = OPEN};
            place = next;
        }
    }
    return true;
}

bool hrr_graph_sort(struct hrr_graph *graph, struct hrr_numbers *order, struct hrr_error *error)
{
    struct sort_visit *visits = calloc(graph->count + 1, sizeof *visits);
    bool ok = true;

    if (!visits)
        return hrr_fail_memory(error);
    for (size_t place = 0; ok && place < graph->count; place++) {
        if (graph->nodes[place] && visits[place].state == UNSEEN)
            ok = sort_from(graph, place, visits, order, error);
    }
    free(visits);
    return ok;
}

/* A number that is the same for two nodes if they follow the same ranks, in any order. */
static uint64_t digest_dependencies(const struct hrr_vertex *node, const size_t *ranks)
{
    uint64_t digest = 0;

    for (size_t i = 0; i < node->dependencies.count; i++) {
        size_t place = node->dependencies.items[i];

        if (node->graph->nodes[place]) {
            uint64_t mixed = (ranks[place] + 1) * UINT64_C(0x9e3779b97f4a7c15);

            digest += mixed ^ mixed >> 29;
        }
    }
    return digest;
}

struct ranking {
    struct hrr_numbers order;
    size_t *ranks; /* by place */
};

static bool rank(struct hrr_graph *graph, struct ranking *ranking, struct hrr_error *error)
{
    ranking->ranks = calloc(graph->count + 1, sizeof *ranking->ranks);
    if (!ranking->ranks) {
        hrr_fail_memory(error);
        return false;
    }
    if (!hrr_graph_sort(graph, &ranking->order, error))
        return false;
    for (size_t i = 0; i < ranking->order.count; i++)
        ranking->ranks[ranking->order.items[i]] = i;
    return true;
}

static bool update_ranked(struct hrr_graph *graph, const struct ranking *ours,
                          struct hrr_graph *from, const struct ranking *theirs,
                          struct hrr_error *error)
{
    static const char other_shape[] = "it was updated from a graph that was built in another way";

    /* All settings are replaced, and with them any doubt about the old ones. */
    graph->doubt = ours->order.count == theirs->order.count ? from->doubt : other_shape;
    graph->misses_change = ours->order.count != theirs->order.count || from->misses_change;
    for (size_t i = 0; i < ours->order.count && i < theirs->order.count; i++) {
        struct hrr_vertex *node = graph->nodes[ours->order.items[i]];
        struct hrr_vertex *twin = from->nodes[theirs->order.items[i]];

        if (node->settings->kind != twin->settings->kind ||
            digest_dependencies(node, ours->ranks) != digest_dependencies(twin, theirs->ranks))
            graph->doubt = other_shape;
        if (!node->child != !twin->child) {
            graph->doubt = other_shape;
            graph->misses_change = true;
            continue;
        }
        hrr_vertex_share(node, twin->settings);
        if (node->child && twin->child && !hrr_graph_update(node->child, twin->child, error))
            return false;
    }
    return true;
}

bool hrr_graph_update(struct hrr_graph *graph, struct hrr_graph *from, struct hrr_error *error)
{
    struct ranking ours = {0}, theirs = {0};
    bool ok = rank(graph, &ours, error) && rank(from, &theirs, error) &&
              update_ranked(graph, &ours, from, &theirs, error);

    free(ours.order.items);
    free(ours.ranks);
    free(theirs.order.items);
    free(theirs.ranks);
    return ok;
}
