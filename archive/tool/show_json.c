#include "archive/tool/show.h"
#include "archive/tool/values.h"
#include "common/demangle/demangle.h"
#include "common/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void hrr_json_text(struct hrr_buffer *out, const char *text)
{
    if (text)
        hrr_buffer_append_json_string(out, text, strlen(text));
    else
        hrr_buffer_append_text(out, "null");
}

static void append_hex(struct hrr_buffer *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    char *to = size > 0 ? hrr_buffer_extend(out, 2 * size) : NULL;

    for (size_t i = 0; to && i < size; i++) {
        *to++ = digits[bytes[i] >> 4];
        *to++ = digits[bytes[i] & 0xf];
    }
}

static bool append_piece(const void *data, size_t size, uint64_t offset, void *out,
                         struct hrr_error *error)
{
    (void)offset;
    append_hex(out, data, size);
    return !((struct hrr_buffer *)out)->failed || hrr_fail_memory(error);
}

static void json_payload(struct hrr_show *show, const struct hrr_payload *payload)
{
    hrr_buffer_printf(show->out,
                      "{\"size\": %" PRIu64 ", \"hash\": \"%016" PRIx64 "%016" PRIx64 "\"",
                      payload->size, payload->hash_high, payload->hash_low);
    if (show->payloads) {
        hrr_buffer_append_text(show->out, ", \"hex\": \"");
        hrr_payload_stream(show->process, payload, append_piece, show->out, &show->error);
        hrr_buffer_append_text(show->out, "\"");
    }
    hrr_buffer_append_text(show->out, "}");
}

static void json_symbol(struct hrr_show *show, const struct hrr_value *value)
{
    const char *symbol = hrr_symbol_named_by(show->process, value);

    hrr_buffer_printf(show->out, "{\"id\": %" PRIu64 ", \"name\": ", value->number);
    hrr_json_text(show->out, hrr_demangle(symbol).text);
    hrr_buffer_append_text(show->out, ", \"symbol\": ");
    hrr_json_text(show->out, symbol);
    hrr_buffer_append_text(show->out, "}");
}

/* Starts a member. `*count` is of those before it in the same object. */
static void json_key(struct hrr_buffer *out, const char *key, size_t *count)
{
    hrr_buffer_append_text(out, (*count)++ > 0 ? ", " : "");
    hrr_json_text(out, key);
    hrr_buffer_append_text(out, ": ");
}

static void json_items(struct hrr_show *show, const struct hrr_value *container)
{
    bool named = container->kind == HRR_VALUE_RECORD;
    size_t count = 0;

    hrr_buffer_append_text(show->out, named ? "{" : "[");
    for (size_t i = 0; i < container->list.count; i++) {
        const struct hrr_value *item = &container->list.items[i];

        if (named && item->kind == HRR_VALUE_ABSENT)
            continue;
        if (named)
            json_key(show->out, item->name, &count);
        else if (i > 0)
            hrr_buffer_append_text(show->out, ", ");
        hrr_json_value(show, item);
    }
    hrr_buffer_append_text(show->out, named ? "}" : "]");
}

void hrr_json_value(struct hrr_show *show, const struct hrr_value *value)
{
    struct hrr_buffer *out = show->out;

    switch (value ? value->kind : HRR_VALUE_ABSENT) {
    case HRR_VALUE_ABSENT:
    case HRR_VALUE_NULL:
        hrr_buffer_append_text(out, "null");
        break;
    case HRR_VALUE_UNREADABLE:
        hrr_buffer_printf(out, "{\"unreadable\": %" PRIu64 "}", value->number);
        break;
    case HRR_VALUE_UNSIGNED:
    case HRR_VALUE_HANDLE:
    case HRR_VALUE_ADDRESS:
    case HRR_VALUE_OPAQUE:
        hrr_buffer_printf(out, "%" PRIu64, value->number);
        break;
    case HRR_VALUE_SIGNED:
    case HRR_VALUE_ENUM:
        if (value->kind == HRR_VALUE_ENUM && value->label)
            hrr_json_text(out, value->label);
        else
            hrr_buffer_printf(out, "%" PRId64, value->integer);
        break;
    case HRR_VALUE_FLOAT:
        if (isfinite(value->real))
            hrr_buffer_printf(out, "%.17g", value->real);
        else
            hrr_buffer_printf(out, "\"%g\"", value->real);
        break;
    case HRR_VALUE_TEXT:
        hrr_buffer_append_json_string(out, value->bytes.data, value->bytes.size);
        break;
    case HRR_VALUE_BYTES:
        hrr_buffer_append_text(out, "\"");
        append_hex(out, value->bytes.data, value->bytes.size);
        hrr_buffer_append_text(out, "\"");
        break;
    case HRR_VALUE_PAYLOAD:
        json_payload(show, &value->payload);
        break;
    case HRR_VALUE_KERNEL:
    case HRR_VALUE_VARIABLE:
        json_symbol(show, value);
        break;
    case HRR_VALUE_LIST:
    case HRR_VALUE_RECORD:
        json_items(show, value);
        break;
    }
}

static int compare_by_name(const void *first, const void *second)
{
    const struct hrr_value *a = *(const struct hrr_value *const *)first;
    const struct hrr_value *b = *(const struct hrr_value *const *)second;
    int order = strcmp(a->name, b->name);

    return order != 0 ? order : (a > b) - (a < b);
}

void hrr_json_groups(struct hrr_show *show, const struct hrr_value *record)
{
    size_t count = hrr_value_count(record), groups = 0;
    const struct hrr_value **sorted = calloc(count + 1, sizeof *sorted);

    if (!sorted) {
        show->out->failed = true;
        return;
    }
    for (size_t i = 0; i < count; i++)
        sorted[i] = &record->list.items[i];
    qsort(sorted, count, sizeof *sorted, compare_by_name);
    hrr_buffer_append_text(show->out, "{");
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && strcmp(sorted[i - 1]->name, sorted[i]->name) == 0) {
            hrr_buffer_append_text(show->out, ", ");
        } else {
            hrr_buffer_append_text(show->out, i > 0 ? "]" : "");
            json_key(show->out, sorted[i]->name, &groups);
            hrr_buffer_append_text(show->out, "[");
        }
        hrr_json_value(show, sorted[i]);
    }
    hrr_buffer_append_text(show->out, count > 0 ? "]}" : "}");
    free(sorted);
}

static void json_pointer(struct hrr_show *show, uint64_t address, size_t *count)
{
    struct hrr_place place = hrr_places_find(show->places, address);

    if (place.allocation)
        hrr_buffer_printf(show->out,
                          "%s{\"address\": %" PRIu64 ", \"allocation\": \"%s%" PRIu64
                          "\", \"offset\": %" PRIu64 "}",
                          (*count)++ > 0 ? ", " : ", \"pointers\": [", address,
                          hrr_memory_kind_name(place.allocation->memory.kind),
                          place.allocation->number, place.offset);
}

static void json_pointers(struct hrr_show *show, const struct hrr_value *value, size_t *count)
{
    size_t size = value->kind == HRR_VALUE_BYTES ? value->bytes.size : 0;
    uint64_t address;

    if (value->kind == HRR_VALUE_ADDRESS)
        json_pointer(show, value->number, count);
    for (size_t offset = 0; offset < size; offset += sizeof address) {
        offset = hrr_places_scan(show->places, value->bytes.data, size, offset, &address);
        if (offset < size)
            json_pointer(show, address, count);
    }
    for (size_t i = 0; i < hrr_value_count(value); i++)
        json_pointers(show, &value->list.items[i], count);
}

static const struct hrr_value *written_output(const struct hrr_call *call, size_t index)
{
    const struct hrr_value *output = hrr_value_at(&call->outputs, index);

    return output && output->kind != HRR_VALUE_ABSENT ? output : NULL;
}

void hrr_json_invocation(struct hrr_show *show, const struct hrr_call *call)
{
    size_t count = 0, replaced = 0, pointers = 0;

    hrr_buffer_append_text(show->out, "\"api\": ");
    hrr_json_text(show->out, call->api);
    hrr_buffer_append_text(show->out, ", \"args\": {");
    for (size_t i = 0; i < hrr_value_count(&call->inputs); i++) {
        const struct hrr_value *output = written_output(call, i);
        const struct hrr_value *value = output ? output : hrr_value_at(&call->inputs, i);

        if (value->kind == HRR_VALUE_ABSENT)
            continue;
        json_key(show->out, value->name, &count);
        hrr_json_value(show, value);
    }
    for (size_t i = 0; i < hrr_value_count(&call->inputs); i++) {
        const struct hrr_value *input = hrr_value_at(&call->inputs, i);

        if (input->kind == HRR_VALUE_ABSENT || !written_output(call, i))
            continue;
        hrr_buffer_append_text(show->out, replaced == 0 ? "}, \"args_on_entry\": {" : "");
        json_key(show->out, input->name, &replaced);
        hrr_json_value(show, input);
    }
    hrr_buffer_append_text(show->out, "}");
    if (show->places) {
        json_pointers(show, &call->inputs, &pointers);
        json_pointers(show, &call->outputs, &pointers);
    }
    hrr_buffer_append_text(show->out, pointers > 0 ? "]" : "");
}

void hrr_json_call(struct hrr_show *show, const struct hrr_call *call)
{
    struct hrr_buffer *out = show->out;

    hrr_buffer_printf(out,
                      "\"index\": %" PRIu64 ", \"pid\": %" PRIu32 ", \"thread\": %" PRIu32
                      ", \"device\": %" PRId32 ", ",
                      call->index, hrr_process_info(show->process)->pid, call->thread,
                      call->device);
    hrr_json_invocation(show, call);
    hrr_buffer_append_text(out, ", \"result\": ");
    hrr_json_value(show, &call->result);
    if (call->result.kind == HRR_VALUE_ENUM)
        hrr_buffer_printf(out, ", \"status\": %" PRId64, call->result.integer);
    hrr_buffer_printf(out,
                      ", \"returned\": %s, \"entry_ns\": %" PRIu64 ", \"duration_ns\": %" PRIu64
                      ", \"entry_order\": %" PRIu64 ", \"return_order\": %" PRIu64 ", \"before\": ",
                      call->returned ? "true" : "false", call->entry_ns, call->duration_ns,
                      call->entry_order, call->return_order);
    hrr_json_groups(show, &call->before);
    hrr_buffer_append_text(out, ", \"after\": ");
    hrr_json_groups(show, &call->after);
}
