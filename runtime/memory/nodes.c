#include "runtime/memory/nodes.h"

#include "common/array.h"
#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "model/api/type.h"
#include "runtime/last_error.h"
#include "runtime/memory/boxes.h"
#include "runtime/session.h"

#include <stdlib.h>
#include <string.h>

/* Such as "hipGraphNodeTypeKernel", or empty. HIP 5.2 numbers the types otherwise. */
static const char *type_of(uint64_t node)
{
    const struct hrr_type *arguments =
        hrr_capture_release()->signatures[HRR_API_hipGraphNodeGetType].arguments;
    const struct hrr_type *types = arguments->fields[1].type->element;
    int type = -1;
    hrr_capture_ask(HRR_API_hipGraphNodeGetType,
                    &(struct hrr_args_hipGraphNodeGetType){hrr_memory_at(node), &type});
    const struct hrr_enumerator *found = hrr_enumerator_by_value(types, type);
    return found ? found->name : "";
}

static bool uses_memory(const char *type)
{
    static const char *const others[] = {"Host", "Empty", "Event", "MemAlloc", "MemFree"};
    for (size_t i = 0; i < HRR_COUNT(others); i++)
        if (strstr(type, others[i]))
            return false;
    return true;
}

uint64_t hrr_node_child(uint64_t node)
{
    uint64_t child = 0;
    hrr_capture_ask(HRR_API_hipGraphChildGraphNodeGetGraph,
                    &(struct hrr_args_hipGraphChildGraphNodeGetGraph){hrr_memory_at(node), &child});
    return child;
}

static void add_node(struct hrr_node_list *list, uint64_t node)
{
    if (!HRR_ARRAY_RESERVE(list->items, list->capacity, list->count + 1)) {
        hrr_capture_out_of_memory();
        return;
    }
    const char *type = type_of(node);
    size_t place = list->count++;
    list->items[place].handle = node;
    list->items[place].uses_memory = uses_memory(type);
    if (strcmp(type, "hipGraphNodeTypeGraph") == 0)
        hrr_node_list_add_graph(list, hrr_node_child(node));
    list->items[place].descendants = list->count - place - 1;
}

void hrr_node_list_add_graph(struct hrr_node_list *list, uint64_t graph)
{
    size_t count = 0;
    struct hrr_args_hipGraphGetNodes question = {.graph = hrr_memory_at(graph), .numNodes = &count};
    if (!graph || hrr_capture_ask(HRR_API_hipGraphGetNodes, &question) != 0 || count == 0)
        return;
    uint64_t *nodes = calloc(count, sizeof *nodes);
    question.nodes = nodes;
    if (!nodes)
        hrr_capture_out_of_memory();
    else if (hrr_capture_ask(HRR_API_hipGraphGetNodes, &question) == 0)
        for (size_t i = 0; i < count; i++)
            add_node(list, nodes[i]);
    free(nodes);
}

void hrr_node_list_free(struct hrr_node_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        hrr_use_free(&list->items[i].use);
    free(list->items);
    *list = (struct hrr_node_list){0};
}
