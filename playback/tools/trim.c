/* --trim: writes a checkpoint as replay reaches the first call, and copies the calls behind it. */
#include "archive/notes.h"
#include "model/checkpoint/values.h"
#include "playback/engine/hip.h"
#include "playback/report_store.h"
#include "playback/tools/gpu_access.h"

#include <inttypes.h>
#include <stdio.h>

struct trim {
    struct hrr_replay *replay;
    uint64_t first; /* it may lie before the one that was asked for */
    struct hrr_inventory inventory;
    struct hrr_script script;
    struct hrr_map early_downloads; /* the addresses of those that were queued before `first` */
    bool is_written;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    uint64_t chosen = replay->options->process;

    return replay->options->trims &&
           (chosen == HRR_OPTION_UNSET || chosen == hrr_process_info(replay->process)->pid);
}

static void follow_downloads(struct trim *trim, const struct hrr_value *attachments, bool is_kept)
{
    struct hrr_attachment item;

    for (size_t i = 0; i < hrr_value_count(attachments); i++) {
        if (!hrr_attachment_read(hrr_value_at(attachments, i), &item))
            continue;
        if (item.kind == (is_kept ? HRR_ATTACHED_DOWNLOAD_DUE : HRR_ATTACHED_DOWNLOAD))
            hrr_map_remove(&trim->early_downloads, item.box.start);
        else if (item.kind == HRR_ATTACHED_DOWNLOAD_DUE &&
                 !hrr_map_insert(&trim->early_downloads, item.box.start))
            hrr_script_fail_memory(&trim->script);
    }
}

/* No kept call makes the download that an earlier one queued, so there is nothing to check. */
static void filter(struct hrr_script *script, const struct hrr_value *attachment, void *context)
{
    struct trim *trim = context;
    struct hrr_attachment item;

    if (!hrr_attachment_read(attachment, &item) || item.kind != HRR_ATTACHED_DOWNLOAD ||
        !hrr_map_remove(&trim->early_downloads, item.box.start))
        hrr_script_copy_attachment(script, attachment);
}

/* Sets `*is_whole` to whether the kept calls end as a program does, and were not cut off. */
static bool copy_calls(struct trim *trim, bool *is_whole, struct hrr_error *error)
{
    const struct hrr_process *process = trim->replay->process;
    struct hrr_reader *reader = hrr_reader_open(process, error);
    bool succeeded = reader != NULL;
    const struct hrr_call *call = NULL;

    trim->script.filter = filter;
    trim->script.filter_context = trim;
    while (succeeded && (succeeded = hrr_reader_next(reader, &call, error)) && call &&
           call->index <= trim->replay->options->trim.last) {
        follow_downloads(trim, &call->before, call->index >= trim->first);
        follow_downloads(trim, &call->after, call->index >= trim->first);
        if (call->index >= trim->first)
            hrr_script_copy(&trim->script, call);
    }
    *is_whole = call || hrr_process_info(process)->complete;
    hrr_reader_close(reader);
    return succeeded;
}

static bool write_checkpoint(struct trim *trim, struct hrr_error *error)
{
    struct hrr_gpu_access gpu = hrr_replay_gpu_access(trim->replay);
    struct hrr_script *script = &trim->script;
    char text[160];
    int device = 0;

    if (!hrr_replay_await_idle(trim->replay, trim->inventory.devices, error))
        return false;
    snprintf(text, sizeof text,
             "it starts with a checkpoint, in place of the first %" PRIu64
             " calls of a longer archive",
             trim->first);
    hrr_checkpoint_note(script->writer, text);
    HRR_HIP(hipGetDevice, &device);
    hrr_checkpoint_write(script, &trim->inventory, &gpu);
    HRR_HIP(hipSetDevice, device);
    if (script->doubt)
        hrr_checkpoint_note_gap(script->writer, script->doubt);
    return !script->lack ||
           hrr_fail(error, HRR_ERROR_UNSUPPORTED, "a checkpoint cannot hold %s", script->lack);
}

/* The archive is whole before its first call is replayed, since that may fault. */
static bool write_archive(const struct hrr_event *event)
{
    struct trim *trim = event->state;
    struct hrr_replay *replay = trim->replay;
    struct hrr_error error;
    bool is_whole = false;

    trim->is_written = true;

    bool succeeded =
        hrr_script_create(&trim->script, replay->options->output, replay->process, &error);
    if (succeeded)
        hrr_script_copy_notes(&trim->script);
    succeeded = succeeded && (trim->first == 0 || write_checkpoint(trim, &error)) &&
                copy_calls(trim, &is_whole, &error);
    succeeded &= hrr_script_close(&trim->script, is_whole, succeeded ? &error : NULL);
    hrr_inventory_free(&trim->inventory);
    hrr_map_free(&trim->early_downloads);
    replay->report->store->has_cut = succeeded;
    return succeeded ||
           HRR_TOOL_FAIL(event, "cannot trim at call %" PRIu64 ": %s", trim->first, error.message);
}

static bool start(const struct hrr_event *event)
{
    struct trim *trim = event->state;
    struct hrr_replay *replay = event->replay;
    struct hrr_error error;

    trim->replay = replay;
    trim->first = replay->options->trim.first;
    /* Memory cannot be read during a capture. */
    while (hrr_inventory_take(&trim->inventory, replay->process, trim->first, &error)) {
        if (trim->inventory.capturing_since >= trim->first) {
            replay->pause_at = trim->first;
            return trim->first > 0 || write_archive(event);
        }
        trim->first = trim->inventory.capturing_since;
        hrr_inventory_free(&trim->inventory);
        hrr_report_note(replay->report, HRR_SECTION_NOTE,
                        "the trim starts at call %" PRIu64 ", before a stream's capture began",
                        trim->first);
    }
    return HRR_TOOL_FAIL(event, "%s", error.message);
}

/* The kept calls are replayed here too, to know how they should end. */
static bool returned(const struct hrr_event *event)
{
    struct hrr_replay_call *call = event->call;

    if (call->parent || call->recorded->index != call->replay->options->trim.last)
        return true;
    call->replay->drains_after_stop = true;
    hrr_report_stop(call->replay->report);
    return true;
}

static bool finish(const struct hrr_event *event)
{
    const struct trim *trim = event->state;

    /* Only queries were left, and the schedule does not pause for those that overlap a call. */
    return trim->is_written || hrr_report_stopped(event->replay->report) || write_archive(event);
}

const struct hrr_tool hrr_trim_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct trim),
    .on = {[HRR_ON_START] = start,
           [HRR_ON_PAUSE] = write_archive,
           [HRR_ON_RETURN] = returned,
           [HRR_ON_FINISH] = finish},
};
