#include "playback/engine/placement/placement.h"

#include "common/arithmetic.h"
#include "common/file.h"
#include "playback/engine/placement/areas.h"
#include "playback/engine/placement/blocks.h"
#include "playback/engine/placement/globals.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It gains a character with each start. */
#define RESTARTS_VARIABLE "HRR_WORKER_RESTARTS"
#define MOST_RESTARTS 3

/* Linux lays out each new process at random. Returns if there have been enough tries. */
static void restart(void)
{
    const char *so_far = getenv(RESTARTS_VARIABLE);
    size_t restarts = so_far ? strlen(so_far) : 0;
    char tally[MOST_RESTARTS + 1] = {0};
    struct hrr_buffer line = {0};
    char **words = NULL;

    if (restarts < MOST_RESTARTS && hrr_file_read("/proc/self/cmdline", SIZE_MAX, &line, NULL))
        words = calloc(line.size + 1, sizeof *words);
    if (words && line.size > 0) {
        for (size_t at = 0, count = 0; at < line.size; at += strlen(words[count++]) + 1)
            words[count] = (char *)line.data + at;
        setenv(RESTARTS_VARIABLE, memset(tally, '+', restarts + 1), 1);
        execv(words[0], words);
    }
    free((void *)words);
    hrr_buffer_free(&line);
}

struct hrr_placement *hrr_placement_new(const struct hrr_replay *replay, struct hrr_error *error)
{
    struct hrr_placement *placement = calloc(1, sizeof *placement);

    if (!placement) {
        hrr_fail_memory(error);
        return NULL;
    }
    if (!hrr_address_plan_make(&placement->plan, replay, error)) {
        free(placement);
        return NULL;
    }
    if (!hrr_areas_hold(&placement->plan.extents))
        restart();
    placement->pools =
        (struct hrr_pools){.lock = PTHREAD_MUTEX_INITIALIZER, .extents = &placement->plan.pooled};
    hrr_blocks_start(&placement->plan, replay->softgpu);
    hrr_globals_start(&placement->plan);
    return placement;
}

void hrr_placement_begin(struct hrr_placement *placement, enum hrr_steering kind, uint64_t address,
                         uint64_t size)
{
    struct hrr_piece_wish wish = {
        .address = address,
        .size = size,
        .is_on_device = kind == HRR_STEER_DEVICE || kind == HRR_STEER_POOLED,
        .is_exported = hrr_map_find(&placement->plan.exported, address) != NULL,
    };

    if (kind == HRR_STEER_NOTHING)
        return;
    hrr_pools_trim(&placement->pools, address, size);
    /* Where the driver has no SVM, managed memory is pinned. */
    if (kind != HRR_STEER_RESERVED)
        hrr_blocks_wish(&wish);
    if (kind == HRR_STEER_MANAGED || kind == HRR_STEER_RESERVED) {
        hrr_blocks_trim(address, size);
        hrr_areas_wish(address, hrr_round_up(size, HRR_PAGE), kind == HRR_STEER_MANAGED);
    }
}

void hrr_placement_end(void)
{
    hrr_blocks_end_wish();
    hrr_areas_end_wish();
}
