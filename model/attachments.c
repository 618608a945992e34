#include "model/attachments.h"

#include "archive/notes.h"
#include "common/array.h"

#include <string.h>

/* An attachment with nothing to say but one number is that number, and any other a record. */
static const struct {
    const char *name;
    enum hrr_tag bare;
} kinds[HRR_ATTACHED_KINDS] = {
    [HRR_ATTACHED_UNKNOWN] = {.name = ""},
    [HRR_ATTACHED_UPLOAD] = {.name = "upload"},
    [HRR_ATTACHED_UPLOAD_CHANGED] = {.name = "upload_uncertain"},
    [HRR_ATTACHED_DOWNLOAD] = {.name = "download"},
    [HRR_ATTACHED_DOWNLOAD_DUE] = {.name = "download_due"},
    [HRR_ATTACHED_DEFERRED] = {"deferred", HRR_TAG_UNSIGNED},
    [HRR_ATTACHED_WAITED] = {"waited", HRR_TAG_UNSIGNED},
    [HRR_ATTACHED_STILL_CAPTURING] = {"still_capturing", HRR_TAG_UNSIGNED},
    [HRR_ATTACHED_HOST_REACH] = {"host_reach", HRR_TAG_ADDRESS},
    [HRR_ATTACHED_HOST_EXPOSED] = {"host_exposed", HRR_TAG_ADDRESS},
    [HRR_ATTACHED_HOST_LAUNCH] = {"host_launch", HRR_TAG_UNSIGNED},
    [HRR_ATTACHED_HOST_CHANGE] = {.name = "host_write"},
    [HRR_ATTACHED_HOST_CHECK] = {.name = "host_check"},
    [HRR_ATTACHED_CALLBACK] = {"callback", HRR_TAG_UNSIGNED},
    [HRR_ATTACHED_MANAGED_VARIABLE] = {.name = "managed_variable"},
    [HRR_ATTACHED_ALLOCATED] = {.name = "allocated"},
    [HRR_ATTACHED_TOKEN] = {"token", HRR_TAG_BYTES},
};

/* The last is from format 1. */
static const char *const other_changes[] = {"host_result", "host_uncertain", "host_unnamed"};

const char *hrr_attachment_name(enum hrr_attachment_kind kind)
{
    return kinds[kind].name;
}

const char *hrr_attachment_name_at(const struct hrr_attachment *attachment, bool on_return)
{
    if (attachment->kind != HRR_ATTACHED_HOST_CHANGE || !(on_return || attachment->is_busy))
        return kinds[attachment->kind].name;
    return other_changes[attachment->is_busy];
}

enum hrr_attachment_kind hrr_attachment_kind(const struct hrr_value *value)
{
    for (size_t kind = 1; value->name && kind < HRR_COUNT(kinds); kind++) {
        if (value->name[0] == kinds[kind].name[0] && strcmp(value->name, kinds[kind].name) == 0)
            return (enum hrr_attachment_kind)kind;
    }
    for (size_t i = 0; value->name && i < HRR_COUNT(other_changes); i++) {
        if (strcmp(value->name, other_changes[i]) == 0)
            return HRR_ATTACHED_HOST_CHANGE;
    }
    return HRR_ATTACHED_UNKNOWN;
}

static void put(struct hrr_encoder *encoder, const char *key, enum hrr_tag tag, uint64_t number)
{
    if (number)
        hrr_put_tag(hrr_put_key(encoder, key), tag, number);
}

struct row_keys {
    const char *width, *rows, *pitch, *slice_pitch;
};

static const struct row_keys box_keys = {"width", "rows", "pitch", "slice_pitch"};
static const struct row_keys source_keys = {"source_width", "source_rows", "source_pitch",
                                            "source_slice_pitch"};

static void put_rows(struct hrr_encoder *encoder, const struct row_keys *keys,
                     const struct hrr_box *box)
{
    if (box->width == 0 || hrr_box_is_linear(box))
        return;
    put(encoder, keys->width, HRR_TAG_UNSIGNED, box->width);
    put(encoder, keys->rows, HRR_TAG_UNSIGNED, box->rows);
    put(encoder, keys->pitch, HRR_TAG_UNSIGNED, box->pitch);
    put(encoder, keys->slice_pitch, HRR_TAG_UNSIGNED, box->slice_pitch);
}

static void put_record(struct hrr_encoder *encoder, const struct hrr_attachment *attachment)
{
    hrr_put_record(encoder);
    put(encoder, "address", HRR_TAG_ADDRESS, attachment->box.start);
    if (attachment->data.size)
        hrr_put_payload(hrr_put_key(encoder, "data"), &attachment->data);
    else
        put(encoder, "size", HRR_TAG_UNSIGNED, hrr_box_size(&attachment->box));
    put_rows(encoder, &box_keys, &attachment->box);
    put(encoder, "since", HRR_TAG_UNSIGNED, attachment->number);
    put(encoder, "variable", HRR_TAG_VARIABLE, attachment->variable);
    if (attachment->variable)
        put(encoder, "source_offset", HRR_TAG_UNSIGNED, attachment->source.start);
    else
        put(encoder, "source", HRR_TAG_ADDRESS, attachment->source.start);
    put_rows(encoder, &source_keys, &attachment->source);
    if (attachment->kind == HRR_ATTACHED_UPLOAD_CHANGED)
        hrr_put_handle(hrr_put_label(hrr_put_key(encoder, "stream"), "stream"), attachment->stream);
    put(encoder, "pitch", HRR_TAG_UNSIGNED, attachment->pitch);
    put(encoder, "alias", HRR_TAG_ADDRESS, attachment->alias);
    if (attachment->has_device)
        hrr_put_unsigned(hrr_put_key(encoder, "device"), (uint64_t)attachment->device);
    put(encoder, "flags", HRR_TAG_UNSIGNED, attachment->flags);
    put(encoder, "in_graph", HRR_TAG_UNSIGNED, attachment->in_graph);
    if (attachment->has_fill)
        hrr_put_unsigned(hrr_put_key(encoder, "fill"), attachment->fill);
    hrr_put_end(encoder);
}

void hrr_attachment_write(struct hrr_encoder *encoder, const struct hrr_attachment *attachment)
{
    switch (kinds[attachment->kind].bare) {
    case HRR_TAG_UNSIGNED:
        hrr_put_unsigned(encoder, attachment->number);
        break;
    case HRR_TAG_ADDRESS:
        hrr_put_address(encoder, attachment->box.start);
        break;
    case HRR_TAG_BYTES:
        hrr_put_bytes(encoder, &attachment->token, sizeof attachment->token);
        break;
    default:
        put_record(encoder, attachment);
        break;
    }
}

/* The number of slices follows from the size. */
static bool read_rows(const struct hrr_value *record, const struct row_keys *keys, uint64_t size,
                      struct hrr_box *box)
{
    *box = hrr_box_linear(box->start, size);
    if (size && hrr_value_find(record, keys->width)) {
        box->width = hrr_note_number(record, keys->width);
        box->rows = hrr_note_number(record, keys->rows);
        box->pitch = hrr_note_number(record, keys->pitch);
        box->slice_pitch = hrr_note_number(record, keys->slice_pitch);
        box->slices = box->width && box->rows ? size / box->width / box->rows : 0;
    }
    return size == 0 || (hrr_box_normalize(box) && hrr_box_size(box) == size);
}

static bool has_data(enum hrr_attachment_kind kind)
{
    return kind == HRR_ATTACHED_UPLOAD || kind == HRR_ATTACHED_UPLOAD_CHANGED ||
           kind == HRR_ATTACHED_DOWNLOAD || kind == HRR_ATTACHED_HOST_CHANGE;
}

static bool read_record(const struct hrr_value *record, struct hrr_attachment *attachment)
{
    const struct hrr_payload *data = hrr_value_payload(hrr_value_find(record, "data"));
    uint64_t size = data ? data->size : hrr_note_number(record, "size");

    attachment->box.start = hrr_note_number(record, "address");
    if (data)
        attachment->data = *data;
    attachment->number = hrr_note_number(record, "since");
    attachment->variable = hrr_note_number(record, "variable");
    attachment->stream = hrr_note_number(record, "stream");
    attachment->source.start =
        hrr_note_number(record, attachment->variable ? "source_offset" : "source");
    /* The source only helps to word a mismatch. */
    if (!read_rows(record, &source_keys, size, &attachment->source))
        attachment->source = hrr_box_linear(attachment->source.start, size);
    if (attachment->kind == HRR_ATTACHED_ALLOCATED) {
        attachment->has_device = hrr_value_find(record, "device") != NULL;
        attachment->device = (int)hrr_note_number(record, "device");
        attachment->pitch = hrr_note_number(record, "pitch");
        attachment->alias = hrr_note_number(record, "alias");
        attachment->flags = hrr_note_number(record, "flags");
        attachment->in_graph = hrr_note_number(record, "in_graph") != 0;
        attachment->has_fill = hrr_value_find(record, "fill") != NULL;
        attachment->fill = (uint8_t)hrr_note_number(record, "fill");
    }
    return read_rows(record, &box_keys, size, &attachment->box);
}

bool hrr_attachment_read(const struct hrr_value *value, struct hrr_attachment *attachment)
{
    *attachment = (struct hrr_attachment){.kind = hrr_attachment_kind(value)};
    if (attachment->kind == HRR_ATTACHED_UNKNOWN)
        return true;
    if (value->kind == HRR_VALUE_RECORD && !read_record(value, attachment))
        return false;
    if (value->kind == HRR_VALUE_ADDRESS)
        attachment->box.start = value->number;
    if (value->kind == HRR_VALUE_UNSIGNED)
        attachment->number = value->number;
    if (attachment->kind != HRR_ATTACHED_TOKEN)
        return !has_data(attachment->kind) || attachment->data.size > 0;
    if (value->kind != HRR_VALUE_BYTES || value->bytes.size != sizeof attachment->token)
        return false;
    memcpy(&attachment->token, value->bytes.data, sizeof attachment->token);
    return true;
}

const struct hrr_value *hrr_attachments_next(const struct hrr_value *attachments,
                                             enum hrr_attachment_kind kind,
                                             const struct hrr_value *previous)
{
    size_t count = hrr_value_count(attachments);

    for (size_t i = previous ? (size_t)(previous - attachments->list.items) + 1 : 0; i < count;
         i++) {
        if (hrr_attachment_kind(&attachments->list.items[i]) == kind)
            return &attachments->list.items[i];
    }
    return NULL;
}

bool hrr_attachments_find(const struct hrr_value *attachments, enum hrr_attachment_kind kind,
                          struct hrr_attachment *attachment)
{
    const struct hrr_value *value = hrr_attachments_next(attachments, kind, NULL);

    if (value && hrr_attachment_read(value, attachment))
        return true;
    *attachment = (struct hrr_attachment){0};
    return false;
}

bool hrr_attachments_show_wait(const struct hrr_value *after, int *device)
{
    struct hrr_attachment waited;

    if (hrr_value_count(after) == 0)
        return false;
    if (!hrr_attachments_find(after, HRR_ATTACHED_WAITED, &waited))
        return hrr_attachments_have(after, HRR_ATTACHED_DOWNLOAD) ||
               hrr_attachments_have(after, HRR_ATTACHED_HOST_CHECK);
    *device = (int)waited.number;
    return true;
}
