/* Progress on stderr: a bar on a terminal, or the lines of --progress-seconds. */
#pragma once

#include "playback/supervisor/run.h"

struct hrr_meter {
    bool is_bar;
    bool drawn;
    double period; /* 0 to show nothing */
    double last;
};

struct hrr_meter hrr_meter_start(const struct hrr_job *job, double now);
void hrr_meter_update(struct hrr_meter *meter, const struct hrr_job *job, double now);
void hrr_meter_clear(struct hrr_meter *meter);
