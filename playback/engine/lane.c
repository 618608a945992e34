#include "playback/engine/lane.h"

#include <errno.h>

void hrr_semaphore_await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

void hrr_lane_await_turn(struct hrr_lane *lane)
{
    if (!lane->has_turn)
        hrr_semaphore_await(&lane->turn);
    lane->has_turn = true;
}

void hrr_lane_await_return(struct hrr_lane *lane)
{
    lane->is_worth_awaiting = false;
    if (lane->has_turn)
        return;
    hrr_activity_mark(lane->activity, false);
    hrr_lane_await_turn(lane);
    hrr_activity_mark(lane->activity, true);
}
