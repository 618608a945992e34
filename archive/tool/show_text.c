#include "archive/tool/show.h"
#include "archive/tool/values.h"
#include "common/demangle/demangle.h"
#include "common/escape.h"

#include <inttypes.h>
#include <string.h>

/* Longer values end in "...". JSON has all of them. */
enum {
    ITEMS_SHOWN = 128,
    BYTES_SHOWN = 128,
    TEXT_SHOWN = 1024,
    LARGEST_DECIMAL = 1 << 24, /* of raw bytes, which may as well be a float */
};

static void show_limited(struct hrr_buffer *out, const char *text, size_t length)
{
    hrr_buffer_append_escaped(out, text, length < TEXT_SHOWN ? length : TEXT_SHOWN);
    if (length > TEXT_SHOWN)
        hrr_buffer_append_text(out, "...");
}

void hrr_show_text(struct hrr_buffer *out, const char *text)
{
    show_limited(out, text, strlen(text));
}

static bool show_place(struct hrr_show *show, uint64_t address)
{
    struct hrr_place place = {0};

    if (show->places)
        place = hrr_places_find(show->places, address);
    if (!place.allocation)
        return false;
    hrr_buffer_printf(show->out, "%s%" PRIu64 "+%" PRIu64,
                      hrr_memory_kind_name(place.allocation->memory.kind), place.allocation->number,
                      place.offset);
    return true;
}

static void show_pointer(struct hrr_show *show, uint64_t pointer)
{
    if (pointer == 0)
        hrr_buffer_append_text(show->out, "NULL");
    else
        hrr_buffer_printf(show->out, "%#" PRIx64, pointer);
}

static void show_word(struct hrr_show *show, const uint8_t *bytes, size_t size)
{
    uint64_t word = 0;

    memcpy(&word, bytes, size);
    if (size == sizeof word && show_place(show, word))
        return;
    if (word < LARGEST_DECIMAL)
        hrr_buffer_printf(show->out, "%" PRIu64, word);
    else
        hrr_buffer_printf(show->out, "0x%0*" PRIx64, (int)(2 * size), word);
}

/* Mostly a kernel's arguments, whose types are unknown: little-endian words, or pointers. */
static void show_bytes(struct hrr_show *show, const uint8_t *bytes, size_t size)
{
    const size_t word = sizeof(uint64_t);

    if (size > 0 && size <= word) {
        show_word(show, bytes, size);
        return;
    }
    hrr_buffer_append_text(show->out, "<");
    for (size_t offset = 0; offset < size && offset < BYTES_SHOWN;) {
        size_t near = size - offset < 2 * word ? size : offset + 2 * word;
        uint64_t address;
        size_t plain = hrr_places_scan(show->places, bytes, near, offset, &address) - offset;
        size_t count = plain > 0 && plain < word ? plain : word;

        hrr_buffer_append_text(show->out, offset > 0 ? " " : "");
        show_word(show, bytes + offset, count);
        offset += count;
    }
    if (size > BYTES_SHOWN)
        hrr_buffer_printf(show->out, " ... %zu bytes", size);
    hrr_buffer_append_text(show->out, ">");
}

static void show_value(struct hrr_show *show, const struct hrr_value *value);

static void show_items(struct hrr_show *show, const struct hrr_value *container)
{
    size_t shown = 0;

    for (size_t i = 0; i < container->list.count; i++) {
        const struct hrr_value *item = &container->list.items[i];

        if (item->name && item->kind == HRR_VALUE_ABSENT)
            continue;
        hrr_buffer_append_text(show->out, shown > 0 ? ", " : "");
        if (shown++ == ITEMS_SHOWN) {
            hrr_buffer_printf(show->out, "... %zu more", container->list.count - i);
            return;
        }
        if (item->name) {
            hrr_show_text(show->out, item->name);
            hrr_buffer_append_text(show->out, "=");
        }
        show_value(show, item);
    }
}

static void show_value(struct hrr_show *show, const struct hrr_value *value)
{
    struct hrr_buffer *out = show->out;

    switch (value->kind) {
    case HRR_VALUE_ABSENT:
        hrr_buffer_append_text(out, "_");
        break;
    case HRR_VALUE_NULL:
        hrr_buffer_append_text(out, "NULL");
        break;
    case HRR_VALUE_UNREADABLE:
        hrr_buffer_printf(out, "<unreadable at %#" PRIx64 ">", value->number);
        break;
    case HRR_VALUE_UNSIGNED:
        hrr_buffer_printf(out, "%" PRIu64, value->number);
        break;
    case HRR_VALUE_SIGNED:
    case HRR_VALUE_ENUM:
        if (value->kind == HRR_VALUE_ENUM && value->label)
            hrr_show_text(out, value->label);
        else
            hrr_buffer_printf(out, "%" PRId64, value->integer);
        break;
    case HRR_VALUE_FLOAT:
        hrr_buffer_printf(out, "%g", value->real);
        break;
    case HRR_VALUE_ADDRESS:
        if (!show_place(show, value->number))
            show_pointer(show, value->number);
        break;
    case HRR_VALUE_HANDLE:
    case HRR_VALUE_OPAQUE:
        show_pointer(show, value->number);
        break;
    case HRR_VALUE_TEXT:
        hrr_buffer_append_text(out, "\"");
        show_limited(out, value->bytes.data, value->bytes.size);
        hrr_buffer_append_text(out, "\"");
        break;
    case HRR_VALUE_BYTES:
        show_bytes(show, value->bytes.data, value->bytes.size);
        break;
    case HRR_VALUE_PAYLOAD:
        hrr_buffer_printf(out, "<%" PRIu64 " bytes, hash %08" PRIx64 ">", value->payload.size,
                          value->payload.hash_high >> 32);
        break;
    case HRR_VALUE_KERNEL:
    case HRR_VALUE_VARIABLE:
        hrr_show_text(out, hrr_demangle_short(hrr_symbol_named_by(show->process, value)).text);
        break;
    case HRR_VALUE_LIST:
    case HRR_VALUE_RECORD:
        hrr_buffer_append_text(out, value->kind == HRR_VALUE_LIST ? "[" : "{");
        show_items(show, value);
        hrr_buffer_append_text(out, value->kind == HRR_VALUE_LIST ? "]" : "}");
        break;
    }
}

void hrr_show_invocation(struct hrr_show *show, const struct hrr_call *call)
{
    hrr_show_text(show->out, call->api);
    hrr_buffer_append_text(show->out, "(");
    for (size_t i = 0; i < hrr_value_count(&call->inputs); i++) {
        const struct hrr_value *input = hrr_value_at(&call->inputs, i);
        const struct hrr_value *output = hrr_value_at(&call->outputs, i);
        bool written = output && output->kind != HRR_VALUE_ABSENT;

        hrr_buffer_append_text(show->out, i > 0 ? ", " : "");
        hrr_show_text(show->out, input->name);
        if (!written || input->kind != HRR_VALUE_ABSENT) {
            hrr_buffer_append_text(show->out, "=");
            show_value(show, input);
        }
        if (written && (input->kind != HRR_VALUE_NULL || output->kind != HRR_VALUE_NULL)) {
            hrr_buffer_append_text(show->out, " -> ");
            show_value(show, output);
        }
    }
    hrr_buffer_append_text(show->out, ")");
}

static void show_attachments(struct hrr_show *show, const struct hrr_value *attachments)
{
    if (hrr_value_count(attachments) == 0)
        return;
    hrr_buffer_append_text(show->out, " [");
    show_items(show, attachments);
    hrr_buffer_append_text(show->out, "]");
}

void hrr_show_call(struct hrr_show *show, const struct hrr_call *call)
{
    hrr_show_invocation(show, call);
    show_attachments(show, &call->before);
    if (!call->returned) {
        hrr_buffer_append_text(show->out, " = ? <in flight>");
        return;
    }
    if (call->result.kind != HRR_VALUE_ABSENT) {
        hrr_buffer_append_text(show->out, " = ");
        show_value(show, &call->result);
    }
    show_attachments(show, &call->after);
}
