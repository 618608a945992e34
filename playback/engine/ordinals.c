#include "playback/engine/ordinals.h"

#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "model/api/leaves.h"
#include "model/api/slot.h"

#include <limits.h>

/* More than any call names. */
#define MOST_INPUTS (4 * HRR_MOST_MAPPED_DEVICES)

struct ordinal_exchange {
    const struct hrr_ordinals *ordinals;
    size_t count;
    struct {
        int *place;
        int recorded;
    } inputs[MOST_INPUTS];
};

/* The recorded GPU that this thread has chosen, or -1 before its first call. */
static _Thread_local int current = -1;

/* A negative one means the CPU or none, and one that the recording lacked must stay invalid. */
static int to_live(const struct hrr_ordinals *ordinals, int recorded)
{
    if (recorded < 0)
        return recorded;
    return recorded < ordinals->recorded_count ? ordinals->live[recorded] : INT_MAX;
}

/* GPUs that did no work share a live one, so the call and the thread say which is meant. */
static int to_recorded(const struct ordinal_exchange *exchange, int live)
{
    const struct hrr_ordinals *ordinals = exchange->ordinals;

    if (exchange->count > 0 && to_live(ordinals, exchange->inputs[0].recorded) == live)
        return exchange->inputs[0].recorded;
    if (to_live(ordinals, current) == live)
        return current;
    for (int recorded = 0; recorded < ordinals->recorded_count; recorded++) {
        if (ordinals->used >> recorded & 1 && ordinals->live[recorded] == live)
            return recorded;
    }
    return live;
}

static void map_input(const struct hrr_leaf *leaf, void *context)
{
    struct ordinal_exchange *exchange = context;
    int *place = leaf->memory;

    if (!(leaf->field->flags & HRR_FIELD_ORDINAL) || exchange->count == MOST_INPUTS)
        return;
    exchange->inputs[exchange->count].place = place;
    exchange->inputs[exchange->count++].recorded = *place;
    *place = to_live(exchange->ordinals, *place);
}

static void map_output(const struct hrr_leaf *leaf, void *context)
{
    int *place = leaf->memory;

    if (leaf->field->flags & HRR_FIELD_ORDINAL)
        *place = to_recorded(context, *place);
}

static void visit_parameters(const struct hrr_type *type, void *arguments, bool outputs,
                             struct ordinal_exchange *exchange)
{
    for (uint32_t i = 0; i < type->length; i++) {
        struct hrr_slot slot = hrr_slot_of(type, arguments, &type->fields[i]);

        if (outputs == !(slot.field->flags & HRR_FIELD_IN) && hrr_member_is_live(NULL, &slot))
            hrr_leaves_visit(&slot, NULL, outputs ? map_output : map_input, exchange);
    }
}

void hrr_ordinals_invoke(const struct hrr_ordinals *ordinals, hrr_raw_invoke *invoke,
                         unsigned function, void *arguments, union hrr_result *result)
{
    const struct hrr_signature *signature = &ordinals->release->signatures[function];
    struct ordinal_exchange exchange;

    exchange.ordinals = ordinals;
    exchange.count = 0;
    if (current < 0) {
        current = 0;
        invoke(HRR_API_hipSetDevice, &(struct hrr_args_hipSetDevice){ordinals->live[0]}, result);
    }
    visit_parameters(signature->arguments, arguments, false, &exchange);
    invoke(function, arguments, result);
    for (size_t i = exchange.count; i-- > 0;)
        *exchange.inputs[i].place = exchange.inputs[i].recorded;
    if (signature->result->flags & HRR_FIELD_ORDINAL)
        result->status = to_recorded(&exchange, result->status);
    if (result->status != 0)
        return;
    if (function == HRR_API_hipSetDevice && exchange.count > 0)
        current = exchange.inputs[0].recorded;
    visit_parameters(signature->arguments, arguments, true, &exchange);
}
