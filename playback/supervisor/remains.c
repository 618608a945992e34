#include "playback/supervisor/remains.h"

#include "archive/notes.h"
#include "common/arithmetic.h"
#include "common/escape.h"
#include "common/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    BYTES_SHOWN = 32,
    SHORTEST_GAP = 16, /* of zeros, between two pieces */
};

struct remains {
    const struct hrr_process *process;
    bool as_json;
    struct hrr_buffer text;
    const struct hrr_call *call;
    uint64_t calls;
    uint64_t data_bytes, code_bytes;
    bool has_item;
};

static void put_json_text(struct remains *remains, const char *key, const char *text)
{
    hrr_buffer_printf(&remains->text, "\"%s\": ", key);
    hrr_buffer_append_json_string(&remains->text, text, strlen(text));
    hrr_buffer_append_text(&remains->text, ", ");
}

static void list_piece(struct remains *remains, const char *name, const uint8_t *bytes,
                       size_t offset, size_t size)
{
    struct hrr_buffer *text = &remains->text;
    const struct hrr_call *call = remains->call;

    remains->data_bytes += size;
    if (remains->as_json) {
        hrr_buffer_printf(text, "%s{\"index\": %" PRIu64 ", ", remains->has_item ? ", " : "",
                          call->index);
        put_json_text(remains, "api", call->api);
        put_json_text(remains, "name", name);
        hrr_buffer_printf(text, "\"offset\": %zu, \"size\": %zu, \"start\": \"", offset, size);
    } else {
        hrr_buffer_printf(text, "  call %" PRIu64 " (%s), ", call->index, call->api);
        hrr_buffer_append_escaped(text, name, strlen(name));
        hrr_buffer_printf(text, ": %s byte%s:", hrr_number_format(size).text, size == 1 ? "" : "s");
    }
    for (size_t i = 0; i < hrr_lesser(size, BYTES_SHOWN); i++)
        hrr_buffer_printf(text, remains->as_json ? "%02x" : " %02x", bytes[offset + i]);
    hrr_buffer_append_text(text, remains->as_json ? "\"}" : size > BYTES_SHOWN ? " ...\n" : "\n");
    remains->has_item = true;
}

static void list_bytes(struct remains *remains, const char *name, const uint8_t *bytes, size_t size)
{
    for (size_t start = 0; start < size; start++) {
        size_t end = start + 1;

        if (!bytes[start])
            continue;
        for (size_t next = end; next < size && next < end + SHORTEST_GAP; next++)
            end = bytes[next] ? next + 1 : end;
        list_piece(remains, name, bytes, start, end - start);
        start = end;
    }
}

/* `name` is that of the parameter or the attachment. */
static bool list_value(struct remains *remains, const char *name, const struct hrr_value *value,
                       struct hrr_error *error)
{
    if (name && (value->kind == HRR_VALUE_BYTES || value->kind == HRR_VALUE_TEXT))
        list_bytes(remains, name, value->bytes.data, value->bytes.size);
    if (name && value->kind == HRR_VALUE_PAYLOAD) {
        uint8_t *bytes = hrr_payload_load(remains->process, &value->payload, error);

        if (!bytes)
            return false;
        list_bytes(remains, name, bytes, value->payload.size);
        free(bytes);
    }
    for (size_t i = 0; i < hrr_value_count(value); i++) {
        const struct hrr_value *item = hrr_value_at(value, i);

        if (!list_value(remains, name ? name : item->name, item, error))
            return false;
    }
    return true;
}

static bool list_calls(struct remains *remains, struct hrr_error *error)
{
    struct hrr_reader *reader = hrr_reader_open(remains->process, error);
    bool succeeded = reader != NULL;

    while (succeeded && (succeeded = hrr_reader_next(reader, &remains->call, error)) &&
           remains->call) {
        remains->calls++;
        succeeded = list_value(remains, NULL, &remains->call->before, error) &&
                    list_value(remains, NULL, &remains->call->inputs, error) &&
                    list_value(remains, NULL, &remains->call->after, error);
    }
    hrr_reader_close(reader);
    return succeeded;
}

static uint64_t size_in_notes(const struct hrr_process *process, const char *name, const char *key)
{
    uint64_t size = 0;

    for (const struct hrr_value *note = NULL; (note = hrr_note_next(process, name, note));) {
        const struct hrr_payload *payload = hrr_value_payload(hrr_value_find(note, key));

        size += payload ? payload->size : 0;
    }
    return size;
}

static void open_report(struct remains *remains, const char *path,
                        const struct hrr_trial_outcome *outcome)
{
    struct hrr_buffer *text = &remains->text;

    if (remains->as_json) {
        hrr_buffer_append_text(text, "{");
        put_json_text(remains, "output", path);
        put_json_text(remains, "verdict", hrr_verdicts[outcome->verdict].name);
        put_json_text(remains, "failure", outcome->text.text);
        hrr_buffer_append_text(text, "\"data\": [");
    } else {
        hrr_buffer_printf(text, "%s: ", hrr_sections[outcome->section].label);
        hrr_buffer_append_escaped(text, outcome->text.text, strlen(outcome->text.text));
        hrr_buffer_append_text(text, "\nThe program's bytes that remain, other than zeros:\n");
    }
}

static void close_report(struct remains *remains, const char *path, uint64_t size)
{
    struct hrr_buffer *text = &remains->text;

    if (remains->as_json) {
        hrr_buffer_printf(text,
                          "], \"data_bytes\": %" PRIu64 ", \"code_bytes\": %" PRIu64
                          ", \"calls\": %" PRIu64 ", \"size\": %" PRIu64 "}\n",
                          remains->data_bytes, remains->code_bytes, remains->calls, size);
        return;
    }
    hrr_buffer_printf(text, "  code objects, with their constants and initial values: %s bytes\n",
                      hrr_number_format(remains->code_bytes).text);
    hrr_buffer_append_text(text, "reduced: ");
    hrr_buffer_append_escaped(text, path, strlen(path));
    hrr_buffer_printf(text, " has %s call%s and %s byte%s of data, in %s\n",
                      hrr_number_format(remains->calls).text, remains->calls == 1 ? "" : "s",
                      hrr_number_format(remains->data_bytes).text,
                      remains->data_bytes == 1 ? "" : "s", hrr_size_format(size).text);
}

bool hrr_remains_print(const char *path, uint64_t size, const struct hrr_trial_outcome *outcome,
                       bool as_json, struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_archive_open(path, 0, error);
    struct hrr_process *process = archive ? hrr_process_open(archive, 0, error) : NULL;
    struct remains remains = {.process = process, .as_json = as_json};

    open_report(&remains, path, outcome);

    bool succeeded = process && list_calls(&remains, error);
    if (succeeded) {
        remains.code_bytes = size_in_notes(process, "code_object", "payload") +
                             size_in_notes(process, "variable", "initial");
        close_report(&remains, path, size);
        succeeded = !remains.text.failed || hrr_fail_memory(error);
    }
    if (succeeded)
        fputs(hrr_buffer_text(&remains.text), stdout);
    hrr_buffer_free(&remains.text);
    hrr_process_close(process);
    hrr_archive_close(archive);
    return succeeded;
}
