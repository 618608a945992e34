#include "model/graph/node_call.h"

#include "archive/notes.h"
#include "model/api/lookup.h"
#include "model/api/type.h"

#include <string.h>

static void add(struct hrr_node_call *made, const char *name, const struct hrr_value *value)
{
    struct hrr_value *item = &made->inputs[made->call.inputs.list.count++];

    *item = value ? *value : (struct hrr_value){.kind = HRR_VALUE_NULL};
    item->name = name;
}

static void add_number(struct hrr_node_call *made, const char *name, enum hrr_value_kind kind,
                       uint64_t number)
{
    add(made, name, &(struct hrr_value){.kind = kind, .number = number});
}

static const struct hrr_value *input(const struct hrr_graph_node *node, unsigned role)
{
    return hrr_meaning_input(node->meaning, node->content, role);
}

/* hipGraphAddNode has the settings of every kind in a union. */
static const struct hrr_value *settings_of(const struct hrr_graph_node *node, const char *arm)
{
    const struct hrr_value *settings = input(node, HRR_ROLE_SETTINGS);
    const struct hrr_value *inner = hrr_value_find(hrr_value_find(settings, "union"), arm);

    return inner ? inner : settings;
}

static bool is_given(const struct hrr_value *value)
{
    return value && value->kind != HRR_VALUE_NULL && value->kind != HRR_VALUE_ABSENT;
}

static bool make_launch(struct hrr_node_call *made, const struct hrr_graph_node *node, bool is_stub)
{
    static const char *const grid_names[] = {"gridDimX", "gridDimY", "gridDimZ"};
    static const char *const block_names[] = {"blockDimX", "blockDimY", "blockDimZ"};
    const struct hrr_value *settings = settings_of(node, "kernel");
    const struct hrr_value *grid = hrr_value_find(settings, "gridDim");
    const struct hrr_value *block = hrr_value_find(settings, "blockDim");
    const struct hrr_value *extra = hrr_value_find(settings, "extra");

    add(made, "sharedMemBytes", hrr_value_find(settings, "sharedMemBytes"));
    if (is_stub) {
        made->call.api = "hipLaunchKernel";
        add(made, "function_address", hrr_value_find(settings, "func"));
        add(made, "numBlocks", grid);
        add(made, "dimBlocks", block);
        add(made, "args", hrr_value_find(settings, "kernelParams"));
        return !is_given(extra);
    }
    made->call.api = "hipModuleLaunchKernel";
    add(made, "f", hrr_value_find(settings, "func"));
    for (size_t axis = 0; axis < 3; axis++) {
        add(made, grid_names[axis], hrr_value_at(grid, axis));
        add(made, block_names[axis], hrr_value_at(block, axis));
    }
    add(made, "kernelParams", hrr_value_find(settings, "kernelParams"));
    add(made, "extra", extra);
    return true;
}

static bool make_fill(struct hrr_node_call *made, const struct hrr_graph_node *node)
{
    const struct hrr_value *settings = settings_of(node, "memset");
    uint64_t element_size = hrr_note_number(settings, "elementSize");
    uint64_t value = hrr_note_number(settings, "value");

    if (hrr_note_number(settings, "height") > 1) {
        made->call.api = "hipMemset2DAsync";
        add(made, "dst", hrr_value_find(settings, "dst"));
        add(made, "pitch", hrr_value_find(settings, "pitch"));
        add_number(made, "value", HRR_VALUE_SIGNED, (uint8_t)value);
        add(made, "width", hrr_value_find(settings, "width"));
        add(made, "height", hrr_value_find(settings, "height"));
        return element_size == 1;
    }
    add(made, element_size == 4 ? "dst" : "dest", hrr_value_find(settings, "dst"));
    add(made, "count", hrr_value_find(settings, "width"));
    if (element_size == 4) {
        made->call.api = "hipMemsetD32Async";
        add_number(made, "value", HRR_VALUE_SIGNED, (uint64_t)(int32_t)value);
    } else {
        made->call.api = element_size == 2 ? "hipMemsetD16Async" : "hipMemsetD8Async";
        add_number(made, "value", HRR_VALUE_UNSIGNED,
                   element_size == 2 ? (uint16_t)value : (uint8_t)value);
    }
    return true;
}

static bool make_box_copy(struct hrr_node_call *made, const struct hrr_graph_node *node)
{
    const struct hrr_value *settings = settings_of(node, "memcpy");
    const struct hrr_value *inner = hrr_value_find(settings, "copyParams");
    bool is_driver_form = hrr_value_find(settings, "srcMemoryType") != NULL;

    made->call.api = is_driver_form ? "hipDrvMemcpy3DAsync" : "hipMemcpy3DAsync";
    add(made, is_driver_form ? "pCopy" : "p", inner ? inner : settings);
    return true;
}

static bool make_copy(struct hrr_node_call *made, const struct hrr_graph_node *node)
{
    const struct hrr_value *to = input(node, HRR_ROLE_TO);
    const struct hrr_value *from = input(node, HRR_ROLE_FROM);

    if (!to || !from)
        return make_box_copy(made, node);
    made->call.api = "hipMemcpyAsync";
    if (to->kind == HRR_VALUE_VARIABLE)
        made->call.api = "hipMemcpyToSymbolAsync";
    if (from->kind == HRR_VALUE_VARIABLE)
        made->call.api = "hipMemcpyFromSymbolAsync";
    add(made, to->kind == HRR_VALUE_VARIABLE ? "symbol" : "dst", to);
    add(made, from->kind == HRR_VALUE_VARIABLE ? "symbol" : "src", from);
    add(made, "sizeBytes", input(node, HRR_ROLE_WIDTH));
    add(made, "kind", input(node, HRR_ROLE_KIND));
    if (input(node, HRR_ROLE_OFFSET))
        add(made, "offset", input(node, HRR_ROLE_OFFSET));
    return true;
}

static bool make_event_call(struct hrr_node_call *made, const struct hrr_graph_node *node)
{
    bool waits = node->kind == HRR_WORK_WAIT_EVENT;
    const struct hrr_value *event = input(node, HRR_ROLE_EVENT);

    made->call.api = waits ? "hipStreamWaitEvent" : "hipEventRecord";
    add(made, "event",
        event ? event
              : hrr_value_find(settings_of(node, waits ? "eventWait" : "eventRecord"), "event"));
    if (waits)
        add_number(made, "flags", HRR_VALUE_UNSIGNED, 0);
    return true;
}

/* Copies a record into `items`, with another value for its stream. Returns whether it has one. */
static bool redirect(struct hrr_value *record, struct hrr_value *items, const char *name,
                     uint64_t stream)
{
    bool has_stream = false;

    if (record->kind != HRR_VALUE_RECORD || record->list.count > HRR_NODE_CALL_ITEMS)
        return false;
    memmove(items, record->list.items, record->list.count * sizeof *items);
    record->list.items = items;
    for (size_t i = 0; i < record->list.count; i++) {
        if (strcmp(items[i].name, name) == 0) {
            items[i].number = stream;
            has_stream = true;
        }
    }
    return has_stream;
}

static bool make_captured(struct hrr_node_call *made, const struct hrr_graph_node *node,
                          uint64_t stream)
{
    const struct hrr_function *function = node->meaning->function;
    const struct hrr_field *field =
        hrr_field_by_role(node->meaning->signature->arguments, HRR_ROLE_STREAM);

    made->call.api = hrr_functions[function->base].name;
    made->call.inputs = ((const struct hrr_call *)node->content)->inputs;
    if (redirect(&made->call.inputs, made->inputs, field ? field->name : "", stream))
        return true;

    struct hrr_value *config = &made->inputs[0];
    return input(node, HRR_ROLE_CONFIG) && (redirect(config, made->config, "stream", stream) ||
                                            redirect(config, made->config, "hStream", stream));
}

static bool make_added(struct hrr_node_call *made, const struct hrr_graph_node *node, bool is_stub,
                       uint64_t stream)
{
    add_number(made, "stream", HRR_VALUE_HANDLE, stream);
    switch (node->kind) {
    case HRR_WORK_KERNEL:
        return make_launch(made, node, is_stub);
    case HRR_WORK_COPY:
        return make_copy(made, node);
    case HRR_WORK_FILL:
        return make_fill(made, node);
    case HRR_WORK_RECORD_EVENT:
    case HRR_WORK_WAIT_EVENT:
        return make_event_call(made, node);
    default:
        return false;
    }
}

/* Replay binds parameters by their places. */
static bool put_in_order(struct hrr_node_call *made, const struct hrr_release *release)
{
    const struct hrr_type *parameters =
        release->signatures[hrr_function_find(made->call.api)].arguments;
    struct hrr_value ordered[HRR_NODE_CALL_ITEMS];

    if (parameters->length != made->call.inputs.list.count)
        return false;
    for (size_t i = 0; i < parameters->length; i++) {
        const struct hrr_value *value =
            hrr_value_find(&made->call.inputs, parameters->fields[i].name);

        if (!value)
            return false;
        ordered[i] = *value;
    }
    memcpy(made->inputs, ordered, parameters->length * sizeof *ordered);
    return true;
}

bool hrr_node_call_make(struct hrr_node_call *made, const struct hrr_release *release,
                        const struct hrr_graph_node *node, bool is_stub, uint64_t stream)
{
    made->call = (struct hrr_call){
        .returned = true,
        .inputs = {.kind = HRR_VALUE_RECORD, .list = {made->inputs, 0}},
        .result = {.kind = HRR_VALUE_ENUM, .label = "hipSuccess"},
    };
    /* A host node gets this far only as an empty stub. */
    if (!node->enabled || node->kind == HRR_WORK_EMPTY || node->kind == HRR_WORK_HOST)
        return true;
    /* The graph owns that memory, and gives it the same address at each launch. */
    if (node->kind == HRR_WORK_ALLOCATE || node->kind == HRR_WORK_FREE)
        return false;
    if (node->captured)
        return make_captured(made, node, stream);
    return make_added(made, node, is_stub, stream) && put_in_order(made, release);
}
