#include "playback/engine/messages.h"

#include "archive/notes.h"
#include "common/device_output.h"
#include "common/hash.h"
#include "common/string_map.h"
#include "playback/engine/hip.h"
#include "playback/engine/probe.h"
#include "playback/history.h"
#include "playback/options.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct message_tally {
    int64_t surplus; /* how much more often it was printed than expected */
    uint64_t index;  /* of the call by which it was expected */
};

struct imbalance {
    uint64_t count;
    const char *example;
    uint64_t index;
    uint64_t digest; /* of them all, in any order */
};

/* The runtime's way to print takes no context. */
static struct {
    pthread_mutex_t lock;
    struct hrr_replay *replay;
    struct hrr_string_map tallies;
    struct hrr_arena arena;
    uint64_t bytes;
    bool is_heard;
    bool is_recorded;
    bool has_reference; /* the recording, or an earlier pass */
} output = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct topic {
    char text[24];
};

static struct topic topic_of(unsigned pass)
{
    struct topic topic;

    snprintf(topic.text, sizeof topic.text, "output %u", pass);
    return topic;
}

static bool tally_one(const char *text, int change, uint64_t index)
{
    struct hrr_string_map_entry *entry = hrr_string_map_insert(&output.tallies, text);
    struct message_tally *tally;

    if (entry && !entry->pointer)
        entry->pointer = hrr_arena_alloc(&output.arena, sizeof *tally);
    if (!entry || !entry->pointer)
        return false;
    tally = entry->pointer;
    if (change < 0 && tally->surplus == 0)
        tally->index = index;
    tally->surplus += change;
    return true;
}

/* Each message ends in a NUL. */
static void tally_all(const char *messages, size_t size, int change, uint64_t index)
{
    bool has_memory = messages != NULL;
    const char *end;

    pthread_mutex_lock(&output.lock);
    output.bytes += change > 0 ? size : 0;
    while (has_memory && (end = memchr(messages, '\0', size))) {
        has_memory = tally_one(messages, change, index);
        size -= (size_t)(end + 1 - messages);
        messages = end + 1;
    }
    pthread_mutex_unlock(&output.lock);
    if (!has_memory)
        hrr_report_note(output.replay->report, HRR_SECTION_ERROR, "out of memory");
}

static void hear(const char *message, size_t size)
{
    struct hrr_report *report = output.replay->report;
    const struct hrr_pass *pass = hrr_report_pass(report);

    tally_all(message, size, 1, HRR_NO_CALL);
    if (message && pass->is_quiet && !pass->is_probe && !output.has_reference)
        hrr_history_add(report, topic_of(pass->number).text, message, size);
}

void hrr_messages_start(struct hrr_replay *replay)
{
    const struct hrr_pass *pass = hrr_report_pass(replay->report);
    struct hrr_buffer earlier = {0};

    output.replay = replay;
    output.is_recorded = hrr_holds_device_output(replay->process);
    output.has_reference = output.is_recorded;
    if (!output.has_reference && pass->follows_clean_pass && replay->options->alters) {
        output.has_reference =
            hrr_history_read(replay->report, topic_of(pass->number - 1).text, &earlier);
        tally_all(hrr_buffer_text(&earlier), earlier.size, -1, HRR_NO_CALL);
        hrr_buffer_free(&earlier);
    }
    output.is_heard = hrr_device_output_listen(hrr_hip_address(HRR_API_hipRuntimeGetVersion), hear);
}

void hrr_messages_expect(struct hrr_replay_call *call)
{
    const struct hrr_payload *payload =
        hrr_value_payload(hrr_value_find(&call->recorded->after, "device_output"));
    struct hrr_error error;
    char *messages;

    if (!payload || !output.is_recorded)
        return;
    messages = hrr_payload_load(call->replay->process, payload, &error);
    if (messages)
        tally_all(messages, payload->size, -1, call->recorded->index);
    else
        hrr_replay_fail(call, &error);
    free(messages);
}

/* Of the messages that were printed too often, or with a negative `sign` too seldom. */
static struct imbalance find_imbalance(int sign)
{
    struct imbalance found = {.index = HRR_NO_CALL};

    for (const struct hrr_string_map_entry *entry = output.tallies.first; entry;
         entry = entry->next) {
        const struct message_tally *tally = entry->pointer;

        if (!tally || tally->surplus * sign <= 0)
            continue;
        found.count += (uint64_t)(tally->surplus * sign);
        found.digest +=
            hrr_hash_bytes(entry->key, strlen(entry->key)).low * (uint64_t)tally->surplus;
        if (!found.example || tally->index < found.index) {
            found.example = entry->key;
            found.index = tally->index;
        }
    }
    return found;
}

static void describe(struct hrr_buffer *text, const char *what, struct imbalance imbalance)
{
    if (imbalance.count > 0)
        hrr_buffer_printf(text, "; %" PRIu64 " %s, %s\"%.300s\"", imbalance.count, what,
                          imbalance.count > 1 ? "such as " : "", imbalance.example);
}

static void report_difference(struct hrr_replay *replay, struct imbalance missing,
                              struct imbalance extra)
{
    const struct hrr_detail details[] = {{"expected", missing.count ? missing.example : "", 0},
                                         {"actual", extra.count ? extra.example : "", 0}};
    bool may_be_rounding = replay->options->tolerance != NULL;
    struct hrr_buffer text = {0};

    hrr_buffer_append_text(&text, "kernels printed other messages");
    describe(&text, "missing", missing);
    describe(&text, "new", extra);
    if (may_be_rounding)
        hrr_buffer_append_text(&text, "; --tolerance cannot judge text, so read them");
    else
        hrr_report_check(replay->report, false, output.bytes);
    hrr_witness_digest(replay, missing.index, missing.digest + extra.digest);
    hrr_report_add(replay->report,
                   &(struct hrr_finding){may_be_rounding ? HRR_SECTION_DOUBT : HRR_SECTION_MISMATCH,
                                         missing.index, .text = hrr_buffer_text(&text),
                                         .details = details, .detail_count = 2});
    hrr_buffer_free(&text);
}

/* Why the reference may lack messages that were rightly printed here; else NULL. */
static const char *why_unexpected(const struct hrr_replay *replay)
{
    const struct hrr_progress *progress = replay->progress;
    bool is_unwaited = progress->pending_forgotten;

    for (size_t i = 0; i < HRR_PROGRESS_LAUNCHES; i++)
        is_unwaited |= progress->recent[i].pending;
    if (!output.has_reference)
        return "the archive does not hold what they printed: record the whole run again to check "
               "them";
    if (replay->options->repeat != HRR_OPTION_UNSET)
        return "--repeat ran them more often: replay without it to check them";
    if (is_unwaited || !hrr_process_info(replay->process)->complete)
        return "the recording ends with no wait for them: synchronize before exiting, and record "
               "again";
    return NULL;
}

void hrr_messages_compare(struct hrr_replay *replay)
{
    struct imbalance missing;
    struct imbalance extra;
    const char *excuse = why_unexpected(replay);

    pthread_mutex_lock(&output.lock);
    missing = find_imbalance(-1);
    extra = find_imbalance(1);
    if (missing.count > 0 && !output.is_heard)
        hrr_report_note(replay->report, HRR_SECTION_DOUBT,
                        "replay cannot see what kernels print on this runtime: compare their "
                        "output with the program's yourself");
    else if (missing.count > 0 || (extra.count > 0 && !excuse))
        report_difference(replay, missing, extra);
    else if (extra.count > 0)
        hrr_report_note(replay->report, HRR_SECTION_CAVEAT,
                        "%" PRIu64
                        " of the messages that kernels printed were not compared, since %s",
                        extra.count, excuse);
    else if (output.bytes > 0)
        hrr_report_check(replay->report, true, output.bytes);
    pthread_mutex_unlock(&output.lock);
}
