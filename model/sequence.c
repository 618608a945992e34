#include "model/sequence.h"

#include "common/array.h"

#include <stdlib.h>

static bool releases_something(const struct hrr_meaning *meaning)
{
    const struct hrr_type *parameters = meaning->signature ? meaning->signature->arguments : NULL;

    for (uint32_t i = 0; parameters && i < parameters->length; i++) {
        if (parameters->fields[i].flags & HRR_FIELD_RELEASES)
            return true;
    }
    return meaning->effect == HRR_EFFECT_RELEASE || meaning->effect == HRR_EFFECT_UNMAP;
}

static uint64_t end_of(const struct hrr_call *call)
{
    return call->returned ? call->return_order : UINT64_MAX;
}

static bool take_returned(struct hrr_sequence *sequence, uint64_t order, struct hrr_error *error)
{
    while (sequence->count && end_of(sequence->held[sequence->count - 1]) <= order) {
        if (!sequence->take(sequence->held[--sequence->count], sequence->context, error))
            return false;
    }
    return true;
}

bool hrr_sequence_add(struct hrr_sequence *sequence, const struct hrr_reader *reader,
                      const struct hrr_meaning *meaning, struct hrr_error *error)
{
    if (!HRR_ARRAY_RESERVE(sequence->held, sequence->capacity, sequence->count + 1))
        return hrr_fail_memory(error);

    struct hrr_call *call = hrr_reader_keep(reader, error);
    if (!call || !take_returned(sequence, call->entry_order, error)) {
        free(call);
        return false;
    }
    /* A local call has no place in the order. */
    if (call->entry_order == 0 || releases_something(meaning))
        return sequence->take(call, sequence->context, error);

    size_t place = sequence->count++;
    for (; place > 0 && end_of(sequence->held[place - 1]) <= end_of(call); place--)
        sequence->held[place] = sequence->held[place - 1];
    sequence->held[place] = call;
    return true;
}

bool hrr_sequence_finish(struct hrr_sequence *sequence, struct hrr_error *error)
{
    return take_returned(sequence, UINT64_MAX, error);
}

void hrr_sequence_free(struct hrr_sequence *sequence)
{
    while (sequence->count)
        free(sequence->held[--sequence->count]);
    free((void *)sequence->held);
}
