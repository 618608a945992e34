#include "model/operation.h"

#include "common/array.h"
#include "model/api/slot.h"
#include "model/api/type.h"
#include "model/attachments.h"

#include <string.h>

/* Hears of each number, handle and address, with the role of the innermost field that has one. */
struct operation_reader {
    void (*take)(struct operation_reader *reader, unsigned role, const struct hrr_type *type,
                 uint64_t number);
    /* For reading a whole operation. */
    struct hrr_operation *operation;
    uint64_t grid[3];
    unsigned grid_axes, block_axes;
    uint64_t rows;
    const char *settings; /* the name of their type, or of the enumerator that tags them */
    /* For reading one list. */
    unsigned role;
    struct hrr_numbers *list;
    bool failed;
};

static const struct hrr_value *value_of(const struct hrr_value *record, const struct hrr_type *type,
                                        size_t place)
{
    const struct hrr_value *likely = hrr_value_at(record, place);
    const char *name = type->fields[place].name;

    return likely && likely->name && strcmp(likely->name, name) == 0 ? likely
                                                                     : hrr_value_find(record, name);
}

static void read_value(struct operation_reader *reader, unsigned role, const struct hrr_type *type,
                       const struct hrr_value *value)
{
    if (!value)
        return;
    if (type->shape == HRR_SHAPE_POINTER || type->shape == HRR_SHAPE_ARRAY)
        type = type->element;
    if (value->kind == HRR_VALUE_KERNEL) {
        reader->take(reader, HRR_ROLE_KERNEL, type, value->number);
    } else if (value->kind == HRR_VALUE_LIST) {
        for (size_t i = 0; i < value->list.count; i++)
            read_value(reader, role, type, &value->list.items[i]);
    } else if (type->shape == HRR_SHAPE_STRUCT || type->shape == HRR_SHAPE_UNION) {
        for (size_t i = 0; value->kind == HRR_VALUE_RECORD && i < type->length; i++)
            read_value(reader, type->fields[i].role ? type->fields[i].role : role,
                       type->fields[i].type, value_of(value, type, i));
    } else if (role && role != HRR_ROLE_KERNEL && value->kind > HRR_VALUE_UNREADABLE) {
        reader->take(reader, role, type, hrr_value_number(value, 0));
    }
}

static void read_leaf(const struct hrr_leaf *leaf, void *context)
{
    struct operation_reader *reader = context;
    enum hrr_shape shape = leaf->type->shape;

    if (leaf->role && shape != HRR_SHAPE_ARRAY &&
        (shape != HRR_SHAPE_CODEC || leaf->role == HRR_ROLE_SYMBOL))
        reader->take(reader, leaf->role, leaf->type, hrr_leaf_load(*leaf, 0));
}

static bool may_hold_roles(const struct hrr_field *field)
{
    const struct hrr_type *type = field->type;

    if (type->shape == HRR_SHAPE_POINTER)
        type = type->element;
    return field->role ? field->role != HRR_ROLE_ARGUMENTS
                       : type->shape == HRR_SHAPE_STRUCT || type->shape == HRR_SHAPE_UNION;
}

static void read_parameter(struct operation_reader *reader, const struct hrr_operation *operation,
                           size_t place)
{
    const struct hrr_type *parameters = operation->meaning.signature->arguments;
    const struct hrr_field *field = &parameters->fields[place];
    const struct hrr_call *recorded = operation->recorded;
    bool is_written = field->flags & HRR_FIELD_OUT && operation->returned && !operation->failed;

    if (!may_hold_roles(field) || !(is_written || field->flags & HRR_FIELD_IN))
        return;
    if (recorded) {
        read_value(
            reader, field->role, field->type,
            value_of(is_written ? &recorded->outputs : &recorded->inputs, parameters, place));
    } else {
        struct hrr_slot slot = hrr_slot_of(parameters, operation->arguments, field);

        hrr_leaves_visit(&slot, operation->readable, read_leaf, reader);
    }
}

static void take_geometry(struct operation_reader *reader, unsigned role, uint64_t number)
{
    struct hrr_geometry *geometry = &reader->operation->geometry;

    /* The roles of one name's three axes are numbered in a row. */
    if (role == HRR_ROLE_GRID)
        reader->grid[reader->grid_axes++ % 3] = number;
    else if (role == HRR_ROLE_BLOCK)
        geometry->block[reader->block_axes++ % 3] = (uint32_t)number;
    else if (role >= HRR_ROLE_GRID_X && role <= HRR_ROLE_GRID_Z)
        reader->grid[role - HRR_ROLE_GRID_X] = number;
    else if (role >= HRR_ROLE_BLOCK_X && role <= HRR_ROLE_BLOCK_Z)
        geometry->block[role - HRR_ROLE_BLOCK_X] = (uint32_t)number;
    else if (role >= HRR_ROLE_ITEMS_X && role <= HRR_ROLE_ITEMS_Z)
        geometry->work_items[role - HRR_ROLE_ITEMS_X] = number;
    else if (role == HRR_ROLE_SHARED_BYTES)
        geometry->shared_bytes = number;
    else if (role == HRR_ROLE_COOPERATIVE)
        geometry->is_cooperative = number != 0;
}

static void take_setting(struct operation_reader *reader, const struct hrr_type *type,
                         uint64_t number)
{
    if (type->shape == HRR_SHAPE_HANDLE && type->kind == HRR_HANDLE_GRAPH) {
        reader->operation->child = number;
    } else if (type->shape == HRR_SHAPE_ENUM && strcmp(type->name, "hipGraphNodeType") == 0) {
        const struct hrr_enumerator *tag = hrr_enumerator_by_value(type, (int64_t)number);

        reader->settings = tag ? tag->name : "";
    }
}

static uint64_t *number_with_role(struct hrr_operation *operation, unsigned role)
{
    static const uint16_t offsets[] = {
        [HRR_ROLE_STREAM] = offsetof(struct hrr_operation, stream),
        [HRR_ROLE_CONTEXT] = offsetof(struct hrr_operation, context),
        [HRR_ROLE_EVENT] = offsetof(struct hrr_operation, event),
        [HRR_ROLE_FLAGS] = offsetof(struct hrr_operation, flags),
        [HRR_ROLE_ADDRESS] = offsetof(struct hrr_operation, address),
        [HRR_ROLE_SIZE] = offsetof(struct hrr_operation, size),
        [HRR_ROLE_PITCH] = offsetof(struct hrr_operation, pitch),
        [HRR_ROLE_SYMBOL] = offsetof(struct hrr_operation, symbol),
        [HRR_ROLE_KERNEL] = offsetof(struct hrr_operation, kernel),
        [HRR_ROLE_GRAPH] = offsetof(struct hrr_operation, graph),
        [HRR_ROLE_ORIGINAL] = offsetof(struct hrr_operation, original),
        [HRR_ROLE_EXEC] = offsetof(struct hrr_operation, exec),
        [HRR_ROLE_NODE] = offsetof(struct hrr_operation, node),
        [HRR_ROLE_CHILD] = offsetof(struct hrr_operation, child),
    };

    return role < HRR_COUNT(offsets) && offsets[role]
               ? (uint64_t *)((char *)operation + offsets[role])
               : NULL;
}

static void take_part(struct operation_reader *reader, unsigned role, const struct hrr_type *type,
                      uint64_t number)
{
    uint64_t *part = number_with_role(reader->operation, role);

    if (part)
        *part = number;
    else if (role == HRR_ROLE_HEIGHT || role == HRR_ROLE_DEPTH)
        reader->rows *= number;
    else if (role == HRR_ROLE_SETTINGS)
        take_setting(reader, type, number);
    else
        take_geometry(reader, role, number);
}

static enum hrr_work_kind kind_of_settings(const char *name)
{
    static const struct {
        const char *name;
        enum hrr_work_kind kind;
    } kinds[] = {
        {"hipKernelNodeParams", HRR_WORK_KERNEL},
        {"hipMemcpy3DParms", HRR_WORK_COPY},
        {"HIP_MEMCPY3D", HRR_WORK_COPY},
        {"hipMemsetParams", HRR_WORK_FILL},
        {"HIP_MEMSET_NODE_PARAMS", HRR_WORK_FILL},
        {"hipHostNodeParams", HRR_WORK_HOST},
        {"hipMemAllocNodeParams", HRR_WORK_ALLOCATE},
        {"hipGraphNodeTypeKernel", HRR_WORK_KERNEL},
        {"hipGraphNodeTypeMemcpy", HRR_WORK_COPY},
        {"hipGraphNodeTypeMemset", HRR_WORK_FILL},
        {"hipGraphNodeTypeHost", HRR_WORK_HOST},
        {"hipGraphNodeTypeGraph", HRR_WORK_GRAPH},
        {"hipGraphNodeTypeEmpty", HRR_WORK_EMPTY},
        {"hipGraphNodeTypeWaitEvent", HRR_WORK_WAIT_EVENT},
        {"hipGraphNodeTypeEventRecord", HRR_WORK_RECORD_EVENT},
        {"hipGraphNodeTypeMemAlloc", HRR_WORK_ALLOCATE},
        {"hipGraphNodeTypeMemFree", HRR_WORK_FREE},
    };

    for (size_t i = 0; i < HRR_COUNT(kinds); i++) {
        if (strcmp(kinds[i].name, name) == 0)
            return kinds[i].kind;
    }
    return HRR_WORK_OTHER;
}

static enum hrr_work_kind kind_of_node(const struct operation_reader *reader)
{
    const struct hrr_operation *operation = reader->operation;
    const struct hrr_field *settings =
        hrr_field_by_role(operation->meaning.signature->arguments, HRR_ROLE_SETTINGS);
    uint32_t traits = operation->meaning.traits;

    if (settings)
        return kind_of_settings(reader->settings ? reader->settings
                                                 : settings->type->element->name);
    if (operation->child)
        return HRR_WORK_GRAPH;
    if (operation->event)
        return traits & HRR_TRAIT_WAITS ? HRR_WORK_WAIT_EVENT : HRR_WORK_RECORD_EVENT;
    if (traits & HRR_TRAIT_COPIES)
        return HRR_WORK_COPY;
    return traits & HRR_TRAIT_FREES ? HRR_WORK_FREE : HRR_WORK_EMPTY;
}

static enum hrr_work_kind kind_of(const struct operation_reader *reader)
{
    switch (reader->operation->meaning.effect) {
    case HRR_EFFECT_ADD_NODE:
    case HRR_EFFECT_SET_NODE:
        return kind_of_node(reader);
    case HRR_EFFECT_LAUNCH:
        return HRR_WORK_KERNEL;
    case HRR_EFFECT_COPY:
        return HRR_WORK_COPY;
    case HRR_EFFECT_FILL:
        return HRR_WORK_FILL;
    case HRR_EFFECT_ALLOCATE:
        return HRR_WORK_ALLOCATE;
    case HRR_EFFECT_RELEASE:
        return HRR_WORK_FREE;
    case HRR_EFFECT_CALL_HOST:
        return HRR_WORK_HOST;
    default:
        return HRR_WORK_OTHER;
    }
}

static void settle_launch(const struct operation_reader *reader)
{
    struct hrr_operation *operation = reader->operation;
    struct hrr_geometry *geometry = &operation->geometry;
    struct hrr_caller *caller = operation->caller;

    for (size_t axis = 0; axis < 3; axis++) {
        if (reader->grid[axis])
            geometry->work_items[axis] = reader->grid[axis] * geometry->block[axis];
    }
    geometry->is_cooperative |= (operation->meaning.traits & HRR_TRAIT_COOPERATIVE) != 0;
    if (operation->meaning.effect == HRR_EFFECT_CONFIGURE_LAUNCH) {
        caller->stream = operation->stream;
        caller->geometry = *geometry;
    } else if (operation->meaning.traits & HRR_TRAIT_CONFIGURED) {
        operation->names_stream = true;
        operation->stream = caller->stream;
        *geometry = caller->geometry;
    }
}

void hrr_operation_read(struct hrr_operation *operation)
{
    const struct hrr_type *parameters = operation->meaning.signature->arguments;
    struct operation_reader reader = {.take = take_part, .operation = operation, .rows = 1};
    unsigned effect = operation->meaning.effect;

    for (size_t i = 0; i < parameters->length; i++) {
        unsigned role = parameters->fields[i].role;

        operation->names_stream |= role == HRR_ROLE_STREAM || role == HRR_ROLE_CONFIG;
        operation->names_graph |= role == HRR_ROLE_GRAPH;
        operation->names_exec |= role == HRR_ROLE_EXEC;
        read_parameter(&reader, operation, i);
    }
    settle_launch(&reader);
    if (operation->stream == 0 && operation->meaning.function->per_thread)
        operation->stream = HRR_STREAM_PER_THREAD;
    else if (operation->stream == HRR_STREAM_LEGACY)
        operation->stream = 0;
    if (effect == HRR_EFFECT_ALLOCATE && operation->pitch)
        operation->size = operation->pitch * reader.rows;
    operation->kind = kind_of(&reader);
    operation->waits |= effect == HRR_EFFECT_WAIT_STREAM || effect == HRR_EFFECT_WAIT_EVENT ||
                        effect == HRR_EFFECT_WAIT_DEVICE;
}

void hrr_operation_of_record(struct hrr_operation *operation, const struct hrr_meaning *meaning,
                             const struct hrr_call *call, struct hrr_caller *caller)
{
    *operation = (struct hrr_operation){
        .meaning = *meaning,
        .caller = caller,
        .recorded = call,
        .returned = call->returned,
        .failed = !hrr_call_succeeded(call),
        .device = call->device,
        .memory_device = call->device,
    };
    if (meaning->effect == HRR_EFFECT_NONE)
        return;
    /* Whether a copy or a release waits depends on its memory, which only capture could see. */
    operation->waits = hrr_attachments_show_wait(&call->after, &operation->memory_device);
    operation->is_still_capturing =
        operation->failed && hrr_attachments_have(&call->after, HRR_ATTACHED_STILL_CAPTURING);
    hrr_operation_read(operation);
}

void hrr_caller_configure(struct hrr_caller *caller, const struct hrr_signature *signature,
                          void *arguments)
{
    struct hrr_slot stream = hrr_slot_by_role(signature->arguments, arguments, HRR_ROLE_STREAM);

    caller->stream = (uintptr_t)hrr_slot_pointer(&stream);
}

bool hrr_numbers_add(struct hrr_numbers *numbers, uint64_t number)
{
    if (!HRR_ARRAY_RESERVE(numbers->items, numbers->capacity, numbers->count + 1))
        return false;
    numbers->items[numbers->count++] = number;
    return true;
}

static void take_listed(struct operation_reader *reader, unsigned role, const struct hrr_type *type,
                        uint64_t number)
{
    (void)type;
    reader->failed |= role == reader->role && !hrr_numbers_add(reader->list, number);
}

bool hrr_operation_list(const struct hrr_operation *operation, unsigned role,
                        struct hrr_numbers *handles)
{
    struct operation_reader reader = {.take = take_listed, .role = role, .list = handles};
    const struct hrr_type *parameters = operation->meaning.signature->arguments;

    for (size_t i = 0; i < parameters->length; i++) {
        if (parameters->fields[i].role == role)
            read_parameter(&reader, operation, i);
    }
    return !reader.failed;
}

const char *hrr_work_kind_name(enum hrr_work_kind kind)
{
    static const char *const names[] = {
        [HRR_WORK_EMPTY] = "empty",
        [HRR_WORK_KERNEL] = "kernel",
        [HRR_WORK_COPY] = "copy",
        [HRR_WORK_FILL] = "fill",
        [HRR_WORK_HOST] = "host",
        [HRR_WORK_RECORD_EVENT] = "record_event",
        [HRR_WORK_WAIT_EVENT] = "wait_event",
        [HRR_WORK_ALLOCATE] = "allocate",
        [HRR_WORK_FREE] = "free",
        [HRR_WORK_GRAPH] = "child",
        [HRR_WORK_OTHER] = "other",
    };

    return names[kind];
}
