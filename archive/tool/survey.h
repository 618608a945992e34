/* What one pass over a process's calls finds, for `info`. */
#pragma once

#include "archive/tool/command.h"
#include "archive/tool/forecast.h"
#include "model/meaning.h"

struct hrr_name_count {
    const char *name;
    uint64_t count;
};

/* Largest first. */
struct hrr_tallies {
    struct hrr_name_count *items;
    size_t count;
};

struct hrr_survey {
    const struct hrr_process *process;
    bool complete; /* as the process says, and with no damage among its calls */
    uint64_t calls;
    uint64_t launches;
    uint64_t graph_launches;
    uint64_t uncertain_writes;
    uint64_t uncertain_bytes;
    uint64_t end_ns;
    uint32_t threads;
    struct hrr_error damage; /* the first that --salvage overlooked; else HRR_ERROR_NONE */
    struct hrr_tallies apis;
    struct hrr_tallies kernels; /* by mangled name; a captured launch counts once */
    uint64_t calls_in_flight;
    struct hrr_call **in_flight; /* the first of them */
    size_t in_flight_count, in_flight_capacity;
    struct hrr_forecast forecast;
};

static inline bool hrr_survey_is_damaged(const struct hrr_survey *survey)
{
    return survey->damage.code != HRR_ERROR_NONE;
}

/* `exports` is as for hrr_forecast_call(). Free the survey even after a failure. */
bool hrr_survey_take(struct hrr_survey *survey, const struct hrr_request *request,
                     const struct hrr_process *process, const struct hrr_map *exports,
                     struct hrr_error *error);
void hrr_survey_free(struct hrr_survey *survey);
