#include "playback/supervisor/meter.h"

#include "common/log.h"
#include "common/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char full_bar[] = "##############################";

struct hrr_meter hrr_meter_start(const struct hrr_job *job, double now)
{
    const struct hrr_replay_options *options = job->options;
    const char *terminal = getenv("TERM");
    bool prints = options->verbose || options->trace_kernels || options->hash_launches;
    struct hrr_meter meter = {.period = options->progress_seconds, .last = now};

    meter.is_bar = meter.period == 0 && !prints && isatty(STDERR_FILENO) && terminal &&
                   strcmp(terminal, "dumb") != 0;
    if (meter.is_bar)
        meter.period = 0.25;
    return meter;
}

void hrr_meter_update(struct hrr_meter *meter, const struct hrr_job *job, double now)
{
    const int width = sizeof full_bar - 1;
    uint64_t total = 0;
    uint64_t done = 0;
    double share;

    if (meter->period == 0 || now - meter->last < meter->period)
        return;
    meter->last = now;
    for (size_t i = 0; i < job->run_count; i++) {
        total += job->runs[i].recorded_calls;
        done += hrr_progress_load(&job->runs[i].report->store->progress.calls);
    }
    share = done < total ? (double)done / (double)total : 1;
    if (!meter->is_bar) {
        hrr_log_info("%s of %s calls (%.0f%%) after %.1f s", hrr_number_format(done).text,
                     hrr_number_format(total).text, share * 100, now - job->start);
        return;
    }
    /* The cursor goes back, so that a worker's message overwrites the bar. */
    fprintf(stderr, "[%-*.*s] %s of %s calls\033[K\r", width, (int)(share * width), full_bar,
            hrr_number_format(done).text, hrr_number_format(total).text);
    meter->drawn = true;
}

void hrr_meter_clear(struct hrr_meter *meter)
{
    if (meter->drawn)
        fputs("\r\033[K", stderr);
    meter->drawn = false;
}
