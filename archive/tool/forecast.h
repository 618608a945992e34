/* Whether recorded processes should replay, in a line for people. */
#pragma once

#include "common/error.h"
#include "common/map.h"
#include "model/obstacle.h"

/* The worst obstacle so far. */
struct hrr_forecast {
    enum hrr_outlook outlook;
    char text[600]; /* not escaped */
};

extern const struct hrr_forecast hrr_damaged_forecast;

/* For a decoded call. `exports` is NULL to pass over imports. */
void hrr_forecast_call(struct hrr_forecast *forecast, const struct hrr_function *function,
                       const struct hrr_call *call, const struct hrr_map *exports);

/* Adds what the process's notes and status say. */
void hrr_forecast_process(struct hrr_forecast *forecast, const struct hrr_process *process);

/* Adds the tokens that a process exported to `exports`. Damage is left for others to report. */
bool hrr_exports_collect(const struct hrr_process *process, struct hrr_map *exports,
                         struct hrr_error *error);
