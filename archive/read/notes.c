#include "archive/read/cursor.h"
#include "archive/read/process.h"
#include "common/array.h"

#include <stdlib.h>
#include <string.h>

static bool add_note(struct hrr_process *process, struct hrr_value_bytes bytes)
{
    struct hrr_decoder *decoder = &process->decoder;
    size_t count = process->info.notes.list.count;
    struct hrr_value pairs;

    if (!hrr_decode_pairs(decoder, bytes, &pairs))
        return false;
    if (pairs.list.count != 1 || pairs.list.items[0].kind != HRR_VALUE_RECORD)
        return hrr_fail(&decoder->error, HRR_ERROR_INVALID, "a note is not one named record");
    if (!HRR_ARRAY_RESERVE(process->notes, process->note_capacity, count + 1))
        return hrr_fail_memory(&decoder->error);
    process->notes[count] = pairs.list.items[0];
    process->info.notes.list.items = process->notes;
    process->info.notes.list.count++;
    return true;
}

/* On failure the decoder's error says why. */
static bool add_record(struct hrr_process *process, const struct hrr_record *record,
                       const uint8_t *content)
{
    struct hrr_decoder *decoder = &process->decoder;
    struct hrr_value_bytes bytes = {.size = record->size};
    struct hrr_value list;

    if (record->kind != HRR_RECORD_NOTE && record->kind != HRR_RECORD_TYPE &&
        record->kind != HRR_RECORD_FUNCTION)
        return true;
    bytes.data = hrr_arena_copy(&decoder->arena, content, record->size);
    if (!bytes.data)
        return hrr_fail_memory(&decoder->error);
    if (record->kind == HRR_RECORD_NOTE)
        return add_note(process, bytes);
    if (!hrr_decode_list(decoder, bytes, &list))
        return false;
    return record->kind == HRR_RECORD_TYPE
               ? hrr_schema_add_type(&process->schema, &list, &decoder->error)
               : hrr_schema_add_function(&process->schema, &list, &decoder->error);
}

static bool add_records(struct hrr_process *process, struct hrr_cursor *cursor,
                        struct hrr_error *error)
{
    const struct hrr_error *cause = &process->decoder.error;
    struct hrr_record record;

    if (cursor->source->size > HRR_LIMIT_NOTES_SIZE)
        return hrr_source_fail(cursor->source, HRR_LIMIT_NOTES_SIZE, HRR_ERROR_LIMIT, error,
                               "the notes are larger than %u MiB", HRR_LIMIT_NOTES_SIZE >> 20);
    while (hrr_cursor_next(cursor, &record, error)) {
        if (record.kind == 0)
            return true;
        if (!add_record(process, &record, hrr_cursor_bytes(cursor, record.content)))
            return cause->code == HRR_ERROR_NO_MEMORY
                       ? hrr_fail_memory(error)
                       : hrr_source_fail(cursor->source, record.offset, cause->code, error, "%s",
                                         cause->message);
        cursor->keep = cursor->offset;
    }
    return false;
}

static int compare_to_key(const char *name, uint64_t id, const struct hrr_note_key *key)
{
    if (id != key->id)
        return id < key->id ? -1 : 1;
    return strcmp(name, key->note->name);
}

static int compare_keys(const void *first, const void *second)
{
    const struct hrr_note_key *a = first, *b = second;
    int order = compare_to_key(a->note->name, a->id, b);

    return order != 0 ? order : (a->note > b->note) - (a->note < b->note);
}

static bool index_notes(struct hrr_process *process, struct hrr_error *error)
{
    size_t count = process->info.notes.list.count;

    process->note_keys = calloc(count + 1, sizeof *process->note_keys);
    if (!process->note_keys)
        return hrr_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        const struct hrr_value *id = hrr_value_find(&process->notes[i], "id");

        if (id)
            process->note_keys[process->note_key_count++] =
                (struct hrr_note_key){.note = &process->notes[i], .id = hrr_value_number(id, 0)};
    }
    qsort(process->note_keys, process->note_key_count, sizeof *process->note_keys, compare_keys);
    return true;
}

bool hrr_process_load_notes(struct hrr_process *process, struct hrr_error *error)
{
    struct hrr_cursor cursor;
    bool ok;

    process->decoder.schema = &process->schema;
    process->decoder.value_limit = HRR_LIMIT_NOTE_VALUES;
    process->info.notes.kind = HRR_VALUE_RECORD;
    hrr_cursor_start(&cursor, &process->notes_source, process->state.status.id);
    ok = add_records(process, &cursor, error);
    hrr_cursor_free(&cursor);
    return index_notes(process, error) && ok;
}

const struct hrr_value *hrr_process_note(const struct hrr_process *process, const char *name,
                                         uint64_t id)
{
    size_t low = 0, high = process->note_key_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (compare_to_key(name, id, &process->note_keys[middle]) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == process->note_key_count || compare_to_key(name, id, &process->note_keys[low]) != 0)
        return NULL;
    return process->note_keys[low].note;
}
