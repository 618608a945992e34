/* Copies the call that describes a node, which outlives the reader's own copy. */
#include "model/graph/graph.h"

#include <stdlib.h>
#include <string.h>

/* Copying runs twice: with no room, it only measures. */
struct copier {
    struct hrr_value *items;
    char *bytes;
    size_t item_count;
    size_t size;
};

static const void *copy_bytes(struct copier *copier, const void *data, size_t size)
{
    char *copy = copier->bytes ? copier->bytes + copier->size : NULL;

    copier->size += size + 1;
    if (copy) {
        memcpy(copy, data, size);
        copy[size] = '\0';
    }
    return copy;
}

static const char *copy_text(struct copier *copier, const char *text)
{
    /* Names are short; a forged one must not be copied at length for every value. */
    return text ? copy_bytes(copier, text, strnlen(text, 255)) : NULL;
}

static struct hrr_value copy_value(struct copier *copier, const struct hrr_value *value)
{
    struct hrr_value *items = copier->items ? copier->items + copier->item_count : NULL;
    size_t count = hrr_value_count(value);
    struct hrr_value copy = *value;

    copy.name = copy_text(copier, value->name);
    copy.label = copy_text(copier, value->label);
    if (value->kind == HRR_VALUE_TEXT || value->kind == HRR_VALUE_BYTES)
        copy.bytes.data = copy_bytes(copier, value->bytes.data, value->bytes.size);
    copier->item_count += count;
    for (size_t i = 0; i < count; i++) {
        struct hrr_value item = copy_value(copier, &value->list.items[i]);

        if (items)
            items[i] = item;
        copy.list.items = items;
    }
    return copy;
}

static struct hrr_call copy_call(struct copier *copier, const struct hrr_call *call)
{
    struct hrr_call copy = *call;

    copy.inputs = copy_value(copier, &call->inputs);
    copy.outputs = copy_value(copier, &call->outputs);
    copy.result = copy_value(copier, &call->result);
    copy.before = copy.after = (struct hrr_value){.kind = HRR_VALUE_RECORD};
    copy.has_before = false;
    return copy;
}

void *hrr_graphs_copy_call(const struct hrr_operation *operation, bool *failed)
{
    struct copier copier = {0};
    struct hrr_call *copy;

    copy_call(&copier, operation->recorded);
    copy = malloc(sizeof *copy + copier.item_count * sizeof *copier.items + copier.size);
    *failed = !copy;
    if (!copy)
        return NULL;
    struct hrr_value *items = (struct hrr_value *)(copy + 1);
    copier = (struct copier){.items = items, .bytes = (char *)(items + copier.item_count)};
    *copy = copy_call(&copier, operation->recorded);
    return copy;
}
