#include "archive/read/copy.h"

#include "common/array.h"

#include <stdlib.h>
#include <string.h>

struct call_copy {
    const struct hrr_call_storage *storage;
    struct hrr_value *next_item;
    uint8_t *bytes; /* the runs, one after the other */
};

static const void *move_pointer(const struct call_copy *copy, const void *pointer)
{
    const uint8_t *moved = copy->bytes;

    for (size_t i = 0; i < HRR_COUNT(copy->storage->runs); i++) {
        struct hrr_value_bytes run = copy->storage->runs[i];
        uintptr_t offset = (uintptr_t)pointer - (uintptr_t)run.data;

        if (run.size > 0 && offset <= run.size)
            return moved + offset;
        moved += run.size;
    }
    return pointer;
}

static void move_value(struct call_copy *copy, struct hrr_value *value)
{
    struct hrr_value *items = copy->next_item;

    value->name = move_pointer(copy, value->name);
    value->label = move_pointer(copy, value->label);
    if (value->kind == HRR_VALUE_TEXT || value->kind == HRR_VALUE_BYTES)
        value->bytes.data = move_pointer(copy, value->bytes.data);
    if (hrr_value_count(value) == 0)
        return;
    copy->next_item += value->list.count;
    value->list.items = memcpy(items, value->list.items, value->list.count * sizeof *items);
    for (size_t i = 0; i < value->list.count; i++)
        move_value(copy, &items[i]);
}

struct hrr_call *hrr_call_copy(const struct hrr_call *call, const struct hrr_call_storage *storage)
{
    const struct hrr_value_bytes *runs = storage->runs;
    struct call_copy copy = {.storage = storage};
    struct hrr_call *twin = malloc(sizeof *twin + storage->item_count * sizeof *copy.next_item +
                                   runs[0].size + runs[1].size);

    if (!twin)
        return NULL;
    *twin = *call;
    copy.next_item = (struct hrr_value *)(twin + 1);
    copy.bytes = (uint8_t *)(copy.next_item + storage->item_count);
    if (runs[0].size > 0)
        memcpy(copy.bytes, runs[0].data, runs[0].size);
    if (runs[1].size > 0)
        memcpy(copy.bytes + runs[0].size, runs[1].data, runs[1].size);
    move_value(&copy, &twin->inputs);
    move_value(&copy, &twin->outputs);
    move_value(&copy, &twin->result);
    move_value(&copy, &twin->before);
    move_value(&copy, &twin->after);
    return twin;
}
