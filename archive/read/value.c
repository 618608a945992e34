#include <hrr/archive.h>
#include <string.h>

size_t hrr_value_count(const struct hrr_value *container)
{
    if (!container || (container->kind != HRR_VALUE_LIST && container->kind != HRR_VALUE_RECORD))
        return 0;
    return container->list.count;
}

const struct hrr_value *hrr_value_at(const struct hrr_value *container, size_t index)
{
    return index < hrr_value_count(container) ? &container->list.items[index] : NULL;
}

const struct hrr_value *hrr_value_find_next(const struct hrr_value *record, const char *name,
                                            const struct hrr_value *previous)
{
    if (!record || record->kind != HRR_VALUE_RECORD)
        return NULL;
    for (size_t i = previous ? (size_t)(previous - record->list.items) + 1 : 0;
         i < record->list.count; i++) {
        const struct hrr_value *item = &record->list.items[i];

        if (item->name && item->name[0] == name[0] && strcmp(item->name, name) == 0)
            return item;
    }
    return NULL;
}

const struct hrr_value *hrr_value_find(const struct hrr_value *record, const char *name)
{
    return hrr_value_find_next(record, name, NULL);
}

uint64_t hrr_value_number(const struct hrr_value *value, uint64_t otherwise)
{
    switch (value ? value->kind : HRR_VALUE_ABSENT) {
    case HRR_VALUE_UNSIGNED:
    case HRR_VALUE_SIGNED:
    case HRR_VALUE_ENUM:
    case HRR_VALUE_HANDLE:
    case HRR_VALUE_ADDRESS:
    case HRR_VALUE_OPAQUE:
    case HRR_VALUE_KERNEL:
    case HRR_VALUE_VARIABLE:
        return value->number;
    default:
        return otherwise;
    }
}

const char *hrr_value_text(const struct hrr_value *value, const char *otherwise)
{
    return value && value->kind == HRR_VALUE_TEXT ? value->bytes.data : otherwise;
}

const struct hrr_payload *hrr_value_payload(const struct hrr_value *value)
{
    return value && value->kind == HRR_VALUE_PAYLOAD ? &value->payload : NULL;
}
