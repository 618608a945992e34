#include "playback/supervisor/revision.h"

#include "common/arithmetic.h"
#include "model/checkpoint/checkpoint.h"
#include "model/checkpoint/values.h"

#include <stdlib.h>

static bool place_data(struct hrr_revision *revision, const struct hrr_value *attachments,
                       uint64_t *end)
{
    struct hrr_attachment attachment;

    for (size_t i = 0; i < hrr_value_count(attachments); i++) {
        if (!hrr_attachment_read(hrr_value_at(attachments, i), &attachment) ||
            !attachment.data.size || hrr_map_find(&revision->places, attachment.data.offset))
            continue;

        struct hrr_map_entry *place = hrr_map_insert(&revision->places, attachment.data.offset);
        if (!place ||
            !hrr_range_map_insert(&revision->data, *end, attachment.data.size, NULL, NULL))
            return false;
        place->number = *end;
        *end = hrr_round_up(*end + attachment.data.size, HRR_PAGE);
    }
    return true;
}

bool hrr_revision_open(struct hrr_revision *revision, const char *path, struct hrr_error *error)
{
    struct hrr_reader *reader = NULL;
    const struct hrr_call *call;
    uint64_t end = 0;

    *revision = (struct hrr_revision){.archive = hrr_archive_open(path, 0, error)};

    bool succeeded = revision->archive &&
                     (revision->process = hrr_process_open(revision->archive, 0, error)) &&
                     (reader = hrr_reader_open(revision->process, error));
    while (succeeded && (succeeded = hrr_reader_next(reader, &call, error)) && call) {
        revision->call_count++;
        succeeded = (place_data(revision, &call->before, &end) &&
                     place_data(revision, &call->after, &end)) ||
                    hrr_fail_memory(error);
    }
    hrr_reader_close(reader);
    return succeeded;
}

void hrr_revision_close(struct hrr_revision *revision)
{
    hrr_map_free(&revision->places);
    hrr_range_map_free(&revision->data);
    hrr_range_map_free(&revision->dropped_calls);
    hrr_range_map_free(&revision->zeroed_data);
    hrr_process_close(revision->process);
    hrr_archive_close(revision->archive);
    *revision = (struct hrr_revision){0};
}

/* What no box of an upload gives is 0, so zeros need no room. One box must stay, as a sign. */
static void attach_remains(struct hrr_script *script, const struct hrr_attachment *upload,
                           const uint8_t *bytes, const struct hrr_range_map *zeroed, uint64_t place)
{
    uint64_t size = upload->data.size;
    struct hrr_attachment piece = *upload;
    bool has_box = false;

    for (uint64_t offset = 0; offset < size;) {
        const struct hrr_range *gap = hrr_range_map_overlap(zeroed, place + offset, size - offset);
        uint64_t end = gap ? hrr_greater(gap->start, place + offset) - place : size;

        piece.box = hrr_box_linear(upload->box.start + offset, end - offset);
        if (end > offset)
            hrr_script_attach_bytes(script, piece, bytes + offset);
        has_box |= end > offset;
        offset = gap ? gap->start + gap->size - place : size;
    }
    piece.box = hrr_box_linear(upload->box.start, 1);
    if (!has_box)
        hrr_script_attach_bytes(script, piece, bytes);
}

static void attach_zeroed(struct hrr_script *script, const struct hrr_revision *revision,
                          const struct hrr_attachment *attachment, uint64_t place)
{
    const struct hrr_range_map *zeroed = &revision->zeroed_data;
    uint64_t end = place + attachment->data.size;
    struct hrr_error error;
    uint8_t *bytes = hrr_payload_load(revision->process, &attachment->data, &error);

    if (!bytes) {
        hrr_script_fail(script, &error);
        return;
    }
    for (const struct hrr_range *gap = hrr_range_map_overlap(zeroed, place, end - place);
         gap && gap->start < end; gap = hrr_range_map_next(zeroed, gap)) {
        uint64_t start = hrr_greater(gap->start, place);

        memset(bytes + (start - place), 0, hrr_lesser(gap->start + gap->size, end) - start);
    }
    if (attachment->kind == HRR_ATTACHED_UPLOAD && hrr_box_is_linear(&attachment->box))
        attach_remains(script, attachment, bytes, zeroed, place);
    else
        hrr_script_attach_bytes(script, *attachment, bytes);
    free(bytes);
}

static void filter(struct hrr_script *script, const struct hrr_value *value, void *context)
{
    const struct hrr_revision *revision = context;
    struct hrr_attachment attachment;
    bool is_known = hrr_attachment_read(value, &attachment);
    const struct hrr_map_entry *place = hrr_map_find(&revision->places, attachment.data.offset);

    if (revision->drops_checks &&
        (attachment.kind == HRR_ATTACHED_DOWNLOAD_DUE || strcmp(value->name, "device_output") == 0))
        return;
    /* Replay must still know that a copy's pageable memory was good. */
    if (revision->drops_checks && attachment.kind == HRR_ATTACHED_DOWNLOAD)
        hrr_script_attach(script, &(struct hrr_attachment){HRR_ATTACHED_DEFERRED, .number = 1});
    else if (is_known && attachment.data.size && place &&
             hrr_range_map_overlap(&revision->zeroed_data, place->number, attachment.data.size))
        attach_zeroed(script, revision, &attachment, place->number);
    else
        hrr_script_copy_attachment(script, value);
}

bool hrr_revision_write(struct hrr_revision *revision, const char *path, struct hrr_error *error)
{
    struct hrr_reader *reader = NULL;
    const struct hrr_call *call;
    struct hrr_script script;
    bool succeeded = hrr_script_create(&script, path, revision->process, error) &&
                     (reader = hrr_reader_open(revision->process, error));

    script.drops_output = revision->drops_checks;
    script.filter = filter;
    script.filter_context = revision;
    if (succeeded) {
        hrr_script_copy_notes(&script);
        hrr_checkpoint_note(script.writer, "it was reduced to what its failure needs: replay it "
                                           "with the options that --reduce was given");
    }
    while (succeeded && (succeeded = hrr_reader_next(reader, &call, error)) && call) {
        if (!hrr_range_map_find(&revision->dropped_calls, call->index))
            hrr_script_copy(&script, call);
    }
    hrr_reader_close(reader);
    return hrr_script_close(&script, hrr_process_info(revision->process)->complete,
                            succeeded ? error : NULL) &&
           succeeded;
}
