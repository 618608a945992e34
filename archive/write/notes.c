#include "archive/disk.h"
#include "archive/write/guard.h"
#include "archive/write/ledger.h"
#include "archive/write/part.h"
#include "common/buffer.h"

static bool append_notes(struct hrr_writer *writer, const struct hrr_encoder *records,
                         struct hrr_error *error)
{
    uint64_t size = writer->notes.size + records->size;
    int descriptor = writer->notes_file.descriptor;

    if (records->failed)
        return hrr_part_fail_encoding(error);
    if (size > HRR_LIMIT_NOTES_SIZE)
        return hrr_fail(error, HRR_ERROR_LIMIT, "the notes reached their limit of %u MiB",
                        HRR_LIMIT_NOTES_SIZE >> 20);
    if (!hrr_part_claim_space(writer, records->size, size, error) ||
        !hrr_held_check(&writer->notes_file, error))
        return false;
    return (hrr_disk_write(descriptor, records->data, records->size,
                           sizeof(struct hrr_journal_header) + writer->notes.size) &&
            hrr_journal_commit(&writer->notes, descriptor, size)) ||
           hrr_part_fail_write(error);
}

bool hrr_part_commit_notes(struct hrr_writer *writer, const struct hrr_encoder *records,
                           struct hrr_error *error)
{
    /* Checks and numbers run on from record to record, so nothing may follow one that was lost. */
    if (!writer->notes_broken)
        writer->notes_broken = !append_notes(writer, records, &writer->notes_error);
    if (writer->notes_broken)
        *error = writer->notes_error;
    return !writer->notes_broken;
}

void hrr_writer_note(struct hrr_writer *writer, const char *name, struct hrr_encoder *fields)
{
    struct hrr_guard guard = hrr_guard_enter();
    struct hrr_encoder content = {.failed = fields->failed};
    struct hrr_encoder records = {0};
    struct hrr_error error;
    bool ok = true;

    if (!hrr_writer_stopped(writer)) {
        hrr_put_record(hrr_put_key(&content, name));
        hrr_put_raw(&content, fields->data, fields->size);
        hrr_put_end(&content);
        pthread_mutex_lock(&writer->notes_lock);
        hrr_journal_frame(&writer->notes, &records, HRR_RECORD_NOTE, &content);
        ok = hrr_part_commit_notes(writer, &records, &error);
        pthread_mutex_unlock(&writer->notes_lock);
    }
    if (!ok)
        hrr_writer_stop(writer, error.message);
    hrr_encoder_free(&records);
    hrr_encoder_free(&content);
    hrr_encoder_free(fields);
    hrr_guard_leave(guard);
}

/* Returns whether the pair is new. */
static bool remember_pair(struct hrr_writer *writer, const char *api, const char *reason)
{
    struct hrr_string_map_entry *entry = NULL;
    struct hrr_buffer key = {0};
    bool first;

    pthread_mutex_lock(&writer->notes_lock);
    if (hrr_buffer_printf(&key, "%zu %s%s", strlen(api), api, reason))
        entry = hrr_string_map_insert(&writer->unreplayable, hrr_buffer_text(&key));
    first = entry && entry->number++ == 0;
    pthread_mutex_unlock(&writer->notes_lock);
    hrr_buffer_free(&key);
    if (!entry)
        hrr_writer_stop(writer, "out of memory");
    return first;
}

bool hrr_writer_unreplayable(struct hrr_writer *writer, const char *api, const char *reason)
{
    struct hrr_guard guard = hrr_guard_enter();
    bool first = !hrr_writer_stopped(writer) && remember_pair(writer, api, reason);
    struct hrr_encoder fields = {0};
    struct hrr_error error;

    if (first) {
        hrr_put_string(hrr_put_key(&fields, "api"), api);
        hrr_put_string(hrr_put_key(&fields, "reason"), reason);
        hrr_writer_note(writer, "unreplayable", &fields);
        if (!hrr_writer_stopped(writer) &&
            !(hrr_held_check(&writer->folder, &error) &&
              hrr_ledger_add_unreplayable(writer->folder.descriptor, api, reason, &error)))
            hrr_writer_stop(writer, error.message);
    }
    hrr_guard_leave(guard);
    return first;
}
