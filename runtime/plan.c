#include "runtime/plan.h"

#include "archive/encoder.h"
#include "model/api/slot.h"
#include "model/api/type.h"
#include "runtime/thread.h"

#include <stdlib.h>

/* Simple values may fill only so much of a list, which leaves two steps for each parameter. */
enum {
    MOST_SIMPLE_STEPS = HRR_MOST_STEPS - 2 * HRR_MOST_PARAMETERS - 2
};

struct list {
    struct hrr_step steps[HRR_MOST_STEPS];
    size_t count;
};

const struct hrr_plan *_Atomic hrr_plans[HRR_API_COUNT];

static bool add(struct list *list, enum hrr_step_kind kind, enum hrr_tag tag, uint32_t offset)
{
    list->steps[list->count++] =
        (struct hrr_step){.kind = (uint8_t)kind, .tag = (uint8_t)tag, .offset = (uint16_t)offset};
    return list->count < MOST_SIMPLE_STEPS && offset <= UINT16_MAX;
}

static bool add_number(struct list *list, const struct hrr_type *type, enum hrr_tag tag,
                       uint32_t offset)
{
    if (tag == HRR_TAG_SIGNED || tag == HRR_TAG_ENUM)
        return type->size == sizeof(int32_t) && add(list, HRR_STEP_SIGNED, tag, offset);
    if (type->size == sizeof(uint32_t))
        return add(list, HRR_STEP_WORD, tag, offset);
    return type->size == sizeof(uint64_t) && add(list, HRR_STEP_LONG, tag, offset);
}

static bool is_plain(const struct hrr_field *field)
{
    return !(field->flags & (HRR_FIELD_OMIT | HRR_FIELD_WHEN)) && !hrr_field_is_counted(field);
}

/* These return false, and leave steps for the caller to drop, if the value is not simple. */
static bool add_value(struct list *list, const struct hrr_type *type, uint32_t offset);

static bool add_struct(struct list *list, const struct hrr_type *type, uint32_t offset)
{
    bool simple = add(list, HRR_STEP_MARK, HRR_TAG_STRUCT, 0);

    for (uint32_t i = 0; simple && i < type->length; i++) {
        const struct hrr_field *field = &type->fields[i];

        simple = is_plain(field) && add_value(list, field->type, offset + field->offset);
    }
    return simple && add(list, HRR_STEP_MARK, HRR_TAG_END, 0);
}

static bool add_value(struct list *list, const struct hrr_type *type, uint32_t offset)
{
    switch (type->shape) {
    case HRR_SHAPE_UNSIGNED:
        return add_number(list, type, HRR_TAG_UNSIGNED, offset);
    case HRR_SHAPE_SIGNED:
        return add_number(list, type, HRR_TAG_SIGNED, offset);
    case HRR_SHAPE_ENUM:
        return add_number(list, type, HRR_TAG_ENUM, offset);
    case HRR_SHAPE_HANDLE:
        return add_number(list, type, HRR_TAG_HANDLE, offset);
    case HRR_SHAPE_ADDRESS:
        return add_number(list, type, HRR_TAG_ADDRESS, offset);
    case HRR_SHAPE_STRUCT:
        return add_struct(list, type, offset);
    default:
        return false;
    }
}

static bool add_pointer(struct list *list, const struct hrr_type *element, uint32_t offset)
{
    size_t follow = list->count;

    if (!add(list, HRR_STEP_FOLLOW, HRR_TAG_ABSENT, offset) || element->size > UINT16_MAX ||
        !add_value(list, element, 0))
        return false;
    list->steps[follow].size = (uint16_t)element->size;
    list->steps[follow].count = (uint16_t)(list->count - follow - 1);
    return true;
}

static void add_parameter(struct list *list, const struct hrr_field *field, uint32_t index)
{
    const struct hrr_type *type = field->type;
    size_t start = list->count;

    if (is_plain(field) &&
        (type->shape == HRR_SHAPE_POINTER ? add_pointer(list, type->element, field->offset)
                                          : add_value(list, type, field->offset)))
        return;
    list->count = start;
    add(list, is_plain(field) && type->shape == HRR_SHAPE_CODEC ? HRR_STEP_CODEC : HRR_STEP_WALK,
        HRR_TAG_ABSENT, index);
}

static void plan_entry(struct list *list, const struct hrr_type *arguments)
{
    for (uint32_t i = 0; i < arguments->length; i++) {
        const struct hrr_field *field = &arguments->fields[i];
        bool is_output = field->flags & HRR_FIELD_OUT;

        if (is_output && hrr_field_is_counted(field))
            add(list, HRR_STEP_ROOM, HRR_TAG_ABSENT, i);
        if (is_output && !(field->flags & HRR_FIELD_IN))
            add(list, HRR_STEP_PLACE, HRR_TAG_ABSENT, field->offset);
        else
            add_parameter(list, field, i);
    }
}

/* Parameters after the last one that is `written` need no value at all. */
static void plan_return(struct list *list, const struct hrr_signature *signature, unsigned written)
{
    const struct hrr_field *fields = signature->arguments->fields;
    uint32_t count = signature->arguments->length;

    while (count > 0 && !(fields[count - 1].flags & written))
        count--;
    add(list, hrr_returns_status(signature) ? HRR_STEP_STATUS : HRR_STEP_RESULT, HRR_TAG_ENUM, 0);
    for (uint32_t i = 0; i < count; i++) {
        if (fields[i].flags & written)
            add_parameter(list, &fields[i], i);
        else
            add(list, HRR_STEP_MARK, HRR_TAG_ABSENT, 0);
    }
}

/* Copies a list, with its stop, to `*end`. */
static const struct hrr_step *keep(struct hrr_step **end, const struct list *list)
{
    const struct hrr_step *start = memcpy(*end, list->steps, (list->count + 1) * sizeof **end);

    (*end)[list->count].kind = HRR_STEP_STOP;
    *end += list->count + 1;
    return start;
}

const struct hrr_plan *hrr_plan_make(const struct hrr_capture_call *call)
{
    const struct hrr_signature *signature = call->signature;
    struct list entry = {0};
    struct list success = {0};
    struct list failure = {0};

    plan_entry(&entry, signature->arguments);
    plan_return(&success, signature, HRR_FIELD_OUT);
    plan_return(&failure, signature, HRR_FIELD_ALWAYS);

    size_t step_count = entry.count + success.count + failure.count + 3;
    struct hrr_plan *plan = malloc(sizeof *plan + step_count * sizeof(struct hrr_step));
    if (!plan)
        return NULL;
    struct hrr_step *end = (struct hrr_step *)(plan + 1);
    plan->signature = signature;
    plan->on_entry = keep(&end, &entry);
    plan->on_success = keep(&end, &success);
    plan->on_failure = keep(&end, &failure);
    /* One that this replaces is never freed, since another thread may be using it. */
    hrr_plans[call->api] = plan;
    return plan;
}
