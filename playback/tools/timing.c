#include "playback/tools/timing.h"

#include "archive/notes.h"
#include "common/array.h"
#include "common/string_map.h"
#include "playback/engine/hip.h"
#include "playback/kernel_name.h"
#include "playback/tools/wait.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* Reading events costs the host time, so it is done once for this many launches. */
#define BATCH 256

struct hrr_stopwatch {
    const char *kernel; /* mangled */
    void *start;
    void *stop;
    STAILQ_ENTRY(hrr_stopwatch) link;
};

struct samples {
    float *milliseconds;
    size_t count;
    size_t capacity;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static STAILQ_HEAD(, hrr_stopwatch) unread = STAILQ_HEAD_INITIALIZER(unread);
static struct hrr_string_map samples_by_kernel;
static uint64_t stopped_count;
static uint64_t read_count;

static void free_stopwatch(struct hrr_stopwatch *stopwatch)
{
    if (stopwatch->start)
        HRR_HIP(hipEventDestroy, stopwatch->start);
    if (stopwatch->stop)
        HRR_HIP(hipEventDestroy, stopwatch->stop);
    free(stopwatch);
}

struct hrr_stopwatch *hrr_timing_start(const struct hrr_launch *launch)
{
    struct hrr_stopwatch *stopwatch = calloc(1, sizeof *stopwatch);

    if (!stopwatch) {
        hrr_replay_fail_memory(launch->call);
        return NULL;
    }
    stopwatch->kernel = hrr_note_text(launch->kernel, "name");
    HRR_HIP(hipEventCreate, (void *)&stopwatch->start);
    HRR_HIP(hipEventCreate, (void *)&stopwatch->stop);
    HRR_HIP(hipEventRecord, stopwatch->start, launch->stream);
    return stopwatch;
}

static void add_sample(const char *kernel, float milliseconds)
{
    struct hrr_string_map_entry *entry = hrr_string_map_insert(&samples_by_kernel, kernel);

    if (entry && !entry->pointer)
        entry->pointer = calloc(1, sizeof(struct samples));
    struct samples *samples = entry ? entry->pointer : NULL;
    if (samples &&
        HRR_ARRAY_RESERVE(samples->milliseconds, samples->capacity, samples->count + 1)) {
        samples->milliseconds[samples->count++] = milliseconds;
        read_count++;
    }
}

/* With `is_thorough`, it looks beyond the first that has not finished. */
static void collect(bool is_thorough)
{
    STAILQ_HEAD(, hrr_stopwatch) unfinished = STAILQ_HEAD_INITIALIZER(unfinished);
    int mode = hrr_capture_relax();

    while (!STAILQ_EMPTY(&unread) && (is_thorough || STAILQ_EMPTY(&unfinished))) {
        struct hrr_stopwatch *stopwatch = STAILQ_FIRST(&unread);
        float milliseconds = 0;
        int32_t status = HRR_HIP(hipEventQuery, stopwatch->stop);

        STAILQ_REMOVE_HEAD(&unread, link);
        if (status == HRR_HIP_NOT_READY) {
            STAILQ_INSERT_TAIL(&unfinished, stopwatch, link);
            continue;
        }
        if (HRR_HIP(hipEventElapsedTime, &milliseconds, stopwatch->start, stopwatch->stop) ==
            HRR_HIP_SUCCESS)
            add_sample(stopwatch->kernel, milliseconds);
        free_stopwatch(stopwatch);
    }
    STAILQ_CONCAT(&unfinished, &unread);
    STAILQ_CONCAT(&unread, &unfinished);
    hrr_capture_restore(mode);
}

void hrr_timing_stop(struct hrr_stopwatch *stopwatch, const struct hrr_launch *launch)
{
    HRR_HIP(hipEventRecord, stopwatch->stop, launch->stream);
    pthread_mutex_lock(&lock);
    STAILQ_INSERT_TAIL(&unread, stopwatch, link);
    if (++stopped_count % BATCH == 0)
        collect(false);
    pthread_mutex_unlock(&lock);
}

void hrr_timing_collect(void)
{
    pthread_mutex_lock(&lock);
    collect(true);
    pthread_mutex_unlock(&lock);
}

static int compare_times(const void *first, const void *second)
{
    float left = *(const float *)first;
    float right = *(const float *)second;

    return (left > right) - (left < right);
}

static void report_kernel(struct hrr_report *report, const char *kernel, struct samples *samples)
{
    struct hrr_demangled name = hrr_demangle(kernel);
    struct hrr_timing row = {.kernel = name.text, .count = samples->count};
    float *times = samples->milliseconds;

    qsort(times, samples->count, sizeof *times, compare_times);
    for (size_t i = 0; i < samples->count; i++)
        row.total_ms += times[i];
    row.median_ms = (times[(samples->count - 1) / 2] + times[samples->count / 2]) / 2;
    hrr_report_timing(report, &row);
}

void hrr_timing_report(struct hrr_replay *replay)
{
    hrr_timing_collect();
    for (const struct hrr_string_map_entry *entry = samples_by_kernel.first; entry;
         entry = entry->next) {
        struct samples *samples = entry->pointer;

        if (samples && samples->count > 0)
            report_kernel(replay->report, entry->key, samples);
    }
    if (replay->softgpu)
        hrr_report_note(replay->report, HRR_SECTION_NOTE,
                        "these times are the software GPU's, and say nothing about a real GPU's");
    if (read_count < stopped_count)
        hrr_report_note(replay->report, HRR_SECTION_NOTE,
                        "the timings leave out %" PRIu64 " launches whose events could not be read",
                        stopped_count - read_count);
}
