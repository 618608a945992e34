#include "runtime/walk.h"

#include "archive/encoder.h"
#include "generated/hrr_capture.h"
#include "model/api/slot.h"
#include "model/api/type.h"
#include "runtime/readable.h"
#include "runtime/thread.h"

/* What a field's annotations say about the values below it. */
struct context {
    int64_t tag;   /* chooses the arm of a union */
    uint64_t most; /* bounds the count of an output */
};

static void walk_field(struct hrr_capture_call *call, const struct hrr_slot *slot,
                       struct context context);
static void walk_type(struct hrr_capture_call *call, const struct hrr_type *type, void *memory,
                      int64_t tag);

static void *load_pointer(const void *memory)
{
    void *pointer;

    memcpy((void *)&pointer, memory, sizeof pointer);
    return pointer;
}

static double load_float(const struct hrr_type *type, const void *memory)
{
    float single;
    double real;

    if (type->size == sizeof single) {
        memcpy(&single, memory, sizeof single);
        return single;
    }
    memcpy(&real, memory, sizeof real);
    return real;
}

static void walk_text(struct hrr_capture_call *call, const char *text, uint64_t limit)
{
    size_t length = 0;

    if (!text)
        hrr_put_null(call->encoder);
    else if (hrr_readable_string(text, limit < HRR_WALK_LIMIT ? limit : HRR_WALK_LIMIT, &length) &&
             length < HRR_WALK_LIMIT)
        hrr_put_text(call->encoder, text, length);
    else
        hrr_put_unreadable(call->encoder, (uintptr_t)text);
}

static void walk_run(struct hrr_capture_call *call, const struct hrr_type *element, char *memory,
                     uint64_t count, int64_t tag)
{
    if (element->shape == HRR_SHAPE_CHAR) {
        hrr_put_text(call->encoder, memory, strnlen(memory, count));
    } else if (element->shape == HRR_SHAPE_BYTE) {
        hrr_put_bytes(call->encoder, memory, count);
    } else {
        hrr_put_list(call->encoder);
        for (uint64_t i = 0; i < count; i++)
            walk_type(call, element, memory + i * element->size, tag);
        hrr_put_end(call->encoder);
    }
}

/* The program need only provide the arm that its tag chooses. */
static size_t size_in_use(const struct hrr_type *type, int64_t tag)
{
    if (type->shape != HRR_SHAPE_UNION)
        return type->size;

    const struct hrr_field *arm = hrr_union_arm(type, tag);
    return arm ? arm->offset + size_in_use(arm->type, tag) : 0;
}

static void walk_fields(struct hrr_capture_call *call, const struct hrr_type *type, void *memory,
                        int64_t tag)
{
    bool is_union = type->shape == HRR_SHAPE_UNION;
    const struct hrr_field *arm = is_union ? hrr_union_arm(type, tag) : NULL;

    hrr_put_struct(call->encoder);
    for (uint32_t i = 0; i < type->length; i++) {
        const struct hrr_field *field = &type->fields[i];
        struct hrr_slot slot = {field, (char *)memory + field->offset, type, memory};

        if (is_union && field != arm)
            hrr_put_absent(call->encoder);
        else
            walk_field(call, &slot, (struct context){tag, UINT64_MAX});
    }
    hrr_put_end(call->encoder);
}

static void walk_callback(struct hrr_capture_call *call, const void *callback)
{
    hrr_put_opaque(call->encoder, (uintptr_t)callback);
    if (callback && !call->returned && call->function->replay_class != HRR_CLASS_NOOP)
        call->unreplayable = "it runs a function of the recorded program";
}

static void walk_type(struct hrr_capture_call *call, const struct hrr_type *type, void *memory,
                      int64_t tag)
{
    struct hrr_encoder *encoder = call->encoder;

    switch (type->shape) {
    case HRR_SHAPE_UNSIGNED:
        hrr_put_unsigned(encoder, hrr_integer_load(type, memory));
        break;
    case HRR_SHAPE_SIGNED:
        hrr_put_signed(encoder, (int64_t)hrr_integer_load(type, memory));
        break;
    case HRR_SHAPE_FLOAT:
        hrr_put_float(encoder, load_float(type, memory));
        break;
    case HRR_SHAPE_ENUM:
        hrr_put_enum(encoder, (int64_t)hrr_integer_load(type, memory));
        break;
    case HRR_SHAPE_CHAR:
    case HRR_SHAPE_BYTE:
        walk_run(call, type, memory, 1, tag);
        break;
    case HRR_SHAPE_STRING:
        walk_text(call, load_pointer(memory), HRR_WALK_LIMIT);
        break;
    case HRR_SHAPE_HANDLE:
        hrr_put_handle(encoder, hrr_integer_load(type, memory));
        break;
    case HRR_SHAPE_ADDRESS:
        hrr_put_address(encoder, hrr_integer_load(type, memory));
        break;
    case HRR_SHAPE_OPAQUE:
        hrr_put_opaque(encoder, hrr_integer_load(type, memory));
        break;
    case HRR_SHAPE_CALLBACK:
        walk_callback(call, load_pointer(memory));
        break;
    case HRR_SHAPE_POINTER:
        if (hrr_walk_follow(call, load_pointer(memory), 1, size_in_use(type->element, tag)))
            walk_type(call, type->element, load_pointer(memory), tag);
        break;
    case HRR_SHAPE_ARRAY:
        walk_run(call, type->element, memory, type->length, tag);
        break;
    case HRR_SHAPE_STRUCT:
    case HRR_SHAPE_UNION:
        walk_fields(call, type, memory, tag);
        break;
    case HRR_SHAPE_VOID:
    case HRR_SHAPE_CODEC: /* only ever a whole field */
        hrr_put_absent(encoder);
        break;
    }
}

static void walk_counted(struct hrr_capture_call *call, const struct hrr_slot *slot,
                         struct context context)
{
    const struct hrr_type *type = slot->field->type;
    bool in_place = type->shape == HRR_SHAPE_ARRAY;
    char *items = in_place ? slot->memory : load_pointer(slot->memory);
    uint64_t most = in_place ? type->length : context.most;
    uint64_t count = 0;

    if (items && !hrr_slot_count(slot, hrr_capture_read, &count)) {
        hrr_put_unreadable(call->encoder, (uintptr_t)items);
        return;
    }
    if (count > most)
        count = most;
    if (type->element->shape == HRR_SHAPE_CHAR)
        walk_text(call, items, count);
    else if (in_place || hrr_walk_follow(call, items, count, type->element->size))
        walk_run(call, type->element, items, count, context.tag);
}

static void walk_field(struct hrr_capture_call *call, const struct hrr_slot *slot,
                       struct context context)
{
    const struct hrr_field *field = slot->field;

    if ((field->flags & HRR_FIELD_OMIT) ||
        ((field->flags & HRR_FIELD_WHEN) && !hrr_slot_is_present(slot))) {
        hrr_put_absent(call->encoder);
        return;
    }
    if (field->tag_from)
        context.tag = hrr_slot_tag(slot);
    if (field->type->shape == HRR_SHAPE_CODEC)
        hrr_capture_codecs[field->type->kind](call, slot);
    else if (hrr_field_is_counted(field))
        walk_counted(call, slot, context);
    else
        walk_type(call, field->type, slot->memory, context.tag);
}

void hrr_walk_value(struct hrr_capture_call *call, const struct hrr_type *type, void *memory)
{
    walk_type(call, type, memory, 0);
}

void hrr_walk_measure_room(struct hrr_capture_call *call, uint32_t index)
{
    struct hrr_slot slot = hrr_walk_slot(call, index);
    uint8_t counter = slot.field->count_from;
    uint64_t *room = &call->thread->room[index];

    if (counter && !(slot.parent->fields[counter - 1].flags & HRR_FIELD_IN))
        *room = UINT64_MAX;
    else if (!hrr_slot_count(&slot, hrr_capture_read, room))
        *room = 0;
}

void hrr_walk_parameter(struct hrr_capture_call *call, uint32_t index)
{
    struct hrr_slot slot = hrr_walk_slot(call, index);

    walk_field(call, &slot,
               (struct context){.most = call->returned ? call->thread->room[index] : UINT64_MAX});
}

void hrr_walk_result(struct hrr_capture_call *call)
{
    const struct hrr_field *result = call->signature->result;

    if (result->flags & HRR_FIELD_OMIT)
        hrr_put_absent(call->encoder);
    else
        walk_type(call, result->type, call->result, 0);
}
