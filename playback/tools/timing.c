/* --timing: a pair of events around each launch, read later so that streams stay busy. */
#include "archive/notes.h"
#include "common/array.h"
#include "common/string_map.h"
#include "model/ranges.h"
#include "playback/engine/hip.h"
#include "playback/engine/launch/wait.h"
#include "playback/kernel_name.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* Reading events costs the host time, so it is done once for this many launches. */
#define BATCH 256

struct stopwatch {
    const char *kernel;              /* mangled */
    const char *range;               /* the name of the innermost, or "" */
    const struct hrr_launch *launch; /* until it has been queued */
    void *start;
    void *stop;
    STAILQ_ENTRY(stopwatch) link;
};

struct samples {
    const char *kernel, *range;
    float *milliseconds;
    size_t count;
    size_t capacity;
};

STAILQ_HEAD(stopwatches, stopwatch);

struct timing {
    pthread_mutex_t lock;
    struct stopwatches started; /* one for each thread that is in a launch */
    struct stopwatches unread;
    struct hrr_string_map ranges;
    struct hrr_string_map samples_by_kernel; /* and by range */
    uint64_t stopped_count;
    uint64_t read_count;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->timing;
}

static bool start(const struct hrr_event *event)
{
    struct timing *timing = event->state;

    STAILQ_INIT(&timing->started);
    STAILQ_INIT(&timing->unread);
    return true;
}

static void free_stopwatch(struct stopwatch *stopwatch)
{
    if (stopwatch->start)
        HRR_HIP(hipEventDestroy, stopwatch->start);
    if (stopwatch->stop)
        HRR_HIP(hipEventDestroy, stopwatch->stop);
    free(stopwatch);
}

/* The name outlives the call. Needs the lock. */
static const char *innermost_range(struct timing *timing, const struct hrr_replay_call *call)
{
    const struct hrr_call *recorded = (call->parent ? call->parent : call)->recorded;
    const struct hrr_value *last = NULL;

    for (const struct hrr_value *range = NULL; (range = hrr_call_next_range(recorded, range));)
        last = range;

    const struct hrr_string_map_entry *entry =
        hrr_string_map_insert(&timing->ranges, hrr_note_text(last, "name"));
    return entry ? entry->key : "";
}

static bool start_stopwatch(const struct hrr_event *event)
{
    const struct hrr_launch *launch = event->launch;
    struct timing *timing = event->state;

    if (launch->is_filtered_out)
        return true;
    struct stopwatch *stopwatch = calloc(1, sizeof *stopwatch);
    if (!stopwatch)
        return hrr_replay_fail_memory(event->call);
    *stopwatch = (struct stopwatch){hrr_note_text(launch->kernel, "name"), .launch = launch};
    pthread_mutex_lock(&timing->lock);
    stopwatch->range = innermost_range(timing, event->call);
    STAILQ_INSERT_HEAD(&timing->started, stopwatch, link);
    pthread_mutex_unlock(&timing->lock);
    HRR_HIP(hipEventCreate, (void *)&stopwatch->start);
    HRR_HIP(hipEventCreate, (void *)&stopwatch->stop);
    HRR_HIP(hipEventRecord, stopwatch->start, launch->stream);
    return true;
}

static void add_sample(struct timing *timing, const struct stopwatch *stopwatch, float milliseconds)
{
    struct hrr_string_map_entry *entry = NULL;
    struct hrr_buffer key = {0};

    if (hrr_buffer_printf(&key, "%s %s", stopwatch->kernel, stopwatch->range))
        entry = hrr_string_map_insert(&timing->samples_by_kernel, hrr_buffer_text(&key));
    hrr_buffer_free(&key);
    if (entry && !entry->pointer)
        entry->pointer = calloc(1, sizeof(struct samples));
    struct samples *samples = entry ? entry->pointer : NULL;
    if (samples &&
        HRR_ARRAY_RESERVE(samples->milliseconds, samples->capacity, samples->count + 1)) {
        samples->kernel = stopwatch->kernel;
        samples->range = stopwatch->range;
        samples->milliseconds[samples->count++] = milliseconds;
        timing->read_count++;
    }
}

/* With `is_thorough`, it looks beyond the first that has not finished. */
static void collect(struct timing *timing, bool is_thorough)
{
    struct stopwatches unfinished = STAILQ_HEAD_INITIALIZER(unfinished);
    int mode = hrr_capture_relax();

    while (!STAILQ_EMPTY(&timing->unread) && (is_thorough || STAILQ_EMPTY(&unfinished))) {
        struct stopwatch *stopwatch = STAILQ_FIRST(&timing->unread);
        float milliseconds = 0;
        int32_t status = HRR_HIP(hipEventQuery, stopwatch->stop);

        STAILQ_REMOVE_HEAD(&timing->unread, link);
        if (status == HRR_HIP_NOT_READY) {
            STAILQ_INSERT_TAIL(&unfinished, stopwatch, link);
            continue;
        }
        if (HRR_HIP(hipEventElapsedTime, &milliseconds, stopwatch->start, stopwatch->stop) ==
            HRR_HIP_SUCCESS)
            add_sample(timing, stopwatch, milliseconds);
        free_stopwatch(stopwatch);
    }
    STAILQ_CONCAT(&unfinished, &timing->unread);
    STAILQ_CONCAT(&timing->unread, &unfinished);
    hrr_capture_restore(mode);
}

static bool stop_stopwatch(const struct hrr_event *event)
{
    struct timing *timing = event->state;

    if (event->launch->is_filtered_out)
        return true;
    pthread_mutex_lock(&timing->lock);
    struct stopwatch *stopwatch = STAILQ_FIRST(&timing->started);
    while (stopwatch->launch != event->launch)
        stopwatch = STAILQ_NEXT(stopwatch, link);
    HRR_HIP(hipEventRecord, stopwatch->stop, event->launch->stream);
    STAILQ_REMOVE(&timing->started, stopwatch, stopwatch, link);
    STAILQ_INSERT_TAIL(&timing->unread, stopwatch, link);
    if (++timing->stopped_count % BATCH == 0)
        collect(timing, false);
    pthread_mutex_unlock(&timing->lock);
    return true;
}

static void collect_all(struct timing *timing)
{
    pthread_mutex_lock(&timing->lock);
    collect(timing, true);
    pthread_mutex_unlock(&timing->lock);
}

/* A device's reset would destroy the events. */
static bool before_call(const struct hrr_event *event)
{
    if (event->call->function->effect == HRR_EFFECT_RESET_DEVICE) {
        hrr_wait_for_device(event->call);
        collect_all(event->state);
    }
    return true;
}

static int compare_times(const void *first, const void *second)
{
    float left = *(const float *)first;
    float right = *(const float *)second;

    return (left > right) - (left < right);
}

static void report_kernel(struct hrr_report *report, struct samples *samples)
{
    struct hrr_demangled name = hrr_demangle(samples->kernel);
    struct hrr_timing row = {.kernel = name.text, .range = samples->range, .count = samples->count};
    float *times = samples->milliseconds;

    qsort(times, samples->count, sizeof *times, compare_times);
    for (size_t i = 0; i < samples->count; i++)
        row.total_ms += times[i];
    row.median_ms = (times[(samples->count - 1) / 2] + times[samples->count / 2]) / 2;
    hrr_report_timing(report, &row);
}

static bool finish(const struct hrr_event *event)
{
    struct hrr_replay *replay = event->replay;
    struct timing *timing = event->state;

    collect_all(timing);
    for (const struct hrr_string_map_entry *entry = timing->samples_by_kernel.first; entry;
         entry = entry->next) {
        struct samples *samples = entry->pointer;

        if (samples && samples->count > 0)
            report_kernel(replay->report, samples);
    }
    if (replay->softgpu)
        hrr_report_note(replay->report, HRR_SECTION_NOTE,
                        "these times are the software GPU's, and say nothing about a real GPU's");
    if (timing->read_count < timing->stopped_count)
        hrr_report_note(replay->report, HRR_SECTION_NOTE,
                        "the timings leave out %" PRIu64 " launches whose events could not be read",
                        timing->stopped_count - timing->read_count);
    return true;
}

const struct hrr_tool hrr_timing_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct timing),
    .on = {[HRR_ON_START] = start,
           [HRR_ON_BEFORE_CALL] = before_call,
           [HRR_ON_BEFORE_RUN] = start_stopwatch,
           [HRR_ON_QUEUED] = stop_stopwatch,
           [HRR_ON_FINISH] = finish},
};
