/* --trim: writes a checkpoint as replay reaches the first call, and copies the calls behind it. */
#include "archive/notes.h"
#include "model/checkpoint/values.h"
#include "model/operation.h"
#include "playback/engine/hip.h"
#include "playback/report_store.h"
#include "playback/tools/peers.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

struct trim {
    struct hrr_replay *replay;
    uint64_t first; /* it may lie before the one that was asked for */
    struct hrr_inventory inventory;
    struct hrr_script script;
    struct hrr_map early_downloads; /* the addresses of those that were queued before `first` */
    bool has_begun;

    /* A rank's calls are copied as they are replayed, with its peers' writes between them. */
    pthread_mutex_t lock;
    struct hrr_reader *reader; /* NULL unless the archive is being written */
    uint64_t copied;           /* the index of the next call */
    bool is_at_end;
    struct hrr_peers peers;
    uint64_t checks, shared_checks;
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

static void filter(struct hrr_script *script, const struct hrr_value *attachment, void *context)
{
    struct trim *trim = context;
    struct hrr_attachment item;

    if (!hrr_attachment_read(attachment, &item) || item.kind != HRR_ATTACHED_DOWNLOAD) {
        hrr_script_copy_attachment(script, attachment);
        return;
    }
    /* No kept call makes the download that an earlier one queued. */
    if (hrr_map_remove(&trim->early_downloads, item.box.start))
        return;
    trim->checks++;
    if (!hrr_range_map_find(&trim->peers.shared, item.source.start)) {
        hrr_script_copy_attachment(script, attachment);
        return;
    }
    /* To compare what was just supplied would show nothing. The copy itself stays. */
    trim->shared_checks++;
    hrr_script_attach(script, &(struct hrr_attachment){HRR_ATTACHED_DEFERRED, .number = 1});
}

static bool copy_calls_before(struct trim *trim, uint64_t end, struct hrr_error *error)
{
    const struct hrr_call *call;

    for (;
         !trim->is_at_end && trim->copied < end && trim->copied <= trim->replay->options->trim.last;
         trim->copied++) {
        if (!hrr_reader_next(trim->reader, &call, error))
            return false;
        trim->is_at_end = !call;
        if (!call)
            break;
        follow_downloads(trim, &call->before, call->index >= trim->first);
        follow_downloads(trim, &call->after, call->index >= trim->first);
        if (call->index >= trim->first)
            hrr_script_copy(&trim->script, call);
    }
    return true;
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
        hrr_checkpoint_note_gap(script->writer, script->process, script->doubt);
    return !script->lack ||
           hrr_fail(error, HRR_ERROR_UNSUPPORTED, "a checkpoint cannot hold %s", script->lack);
}

static bool fail(const struct hrr_event *event, const struct hrr_error *error)
{
    struct trim *trim = event->state;

    hrr_reader_close(trim->reader);
    trim->reader = NULL;
    return HRR_TOOL_FAIL(event, "cannot trim at call %" PRIu64 ": %s",
                         event->call ? event->call->recorded->index : trim->first, error->message);
}

static void note_alone(const struct trim *trim)
{
    char text[256];

    snprintf(text, sizeof text,
             "it is one rank alone, and the memory that it shared is supplied before each of its "
             "calls: that leaves %" PRIu64 " of its %" PRIu64
             " downloads as checks, and none of what it wrote there",
             trim->checks - trim->shared_checks, trim->checks);
    hrr_checkpoint_note(trim->script.writer, text);
    hrr_report_note(trim->replay->report, HRR_SECTION_NOTE, "of the new archive: %s", text);
}

/* Makes no HIP call, so it suits a fault. */
static bool end_archive(const struct hrr_event *event)
{
    struct trim *trim = event->state;
    struct hrr_replay *replay = trim->replay;
    struct hrr_error error;

    if (!trim->reader)
        return true;
    if (!copy_calls_before(trim, HRR_NO_CALL, &error))
        return fail(event, &error);
    if (replay->ranks)
        note_alone(trim);
    if (!hrr_script_close(&trim->script,
                          !trim->is_at_end || hrr_process_info(replay->process)->complete, &error))
        return fail(event, &error);
    hrr_reader_close(trim->reader);
    trim->reader = NULL;
    hrr_map_free(&trim->early_downloads);
    replay->report->store->has_cut = true;
    return true;
}

/* If it can, it makes the archive whole before its first call is replayed, since that may hang. */
static bool begin_archive(const struct hrr_event *event)
{
    struct trim *trim = event->state;
    struct hrr_replay *replay = trim->replay;
    struct hrr_error error;

    trim->has_begun = true;
    if (!hrr_script_create(&trim->script, replay->options->output, replay->process, &error))
        return fail(event, &error);
    hrr_script_copy_notes(&trim->script);
    if ((trim->first > 0 && !write_checkpoint(trim, &error)) ||
        !(trim->reader = hrr_reader_open(replay->process, &error)))
        return fail(event, &error);
    hrr_inventory_free(&trim->inventory);
    trim->script.filter = filter;
    trim->script.filter_context = trim;
    return replay->ranks || end_archive(event);
}

static bool before_call(const struct hrr_event *event)
{
    struct trim *trim = event->state;
    const struct hrr_replay_call *call = event->call;
    struct hrr_error error;

    if (!call->replay->ranks || call->parent || !call->function->effect ||
        !hrr_operation_is_work(call->operation) || call->operation->order.captured)
        return true;
    pthread_mutex_lock(&trim->lock);
    bool succeeded = !trim->reader ||
                     (copy_calls_before(trim, call->recorded->index, &error) &&
                      hrr_peers_supply(&trim->peers, &trim->script, call, &error) &&
                      copy_calls_before(trim, call->recorded->index + 1, &error)) ||
                     fail(event, &error);
    pthread_mutex_unlock(&trim->lock);
    return succeeded;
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
            return trim->first > 0 || begin_archive(event);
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
    struct trim *trim = event->state;
    struct hrr_replay_call *call = event->call;

    if (call->replay->ranks) {
        pthread_mutex_lock(&trim->lock);
        bool is_followed = hrr_peers_follow(&trim->peers, call);
        pthread_mutex_unlock(&trim->lock);
        if (!is_followed)
            return hrr_replay_fail_memory(call);
    }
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
    return (trim->has_begun || hrr_report_stopped(event->replay->report) || begin_archive(event)) &&
           end_archive(event);
}

const struct hrr_tool hrr_trim_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct trim),
    .on = {[HRR_ON_START] = start,
           [HRR_ON_PAUSE] = begin_archive,
           [HRR_ON_BEFORE_CALL] = before_call,
           [HRR_ON_FAULT] = end_archive,
           [HRR_ON_RETURN] = returned,
           [HRR_ON_FINISH] = finish},
};
