#include "playback/engine/tool.h"

#include <stdlib.h>

bool hrr_tools_choose(struct hrr_replay *replay, const struct hrr_tool *const *all, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!all[i]->is_wanted(replay))
            continue;
        if (!replay->tools)
            replay->tools = calloc(1, sizeof *replay->tools + count * sizeof *replay->tools->items);

        struct hrr_tools *tools = replay->tools;
        if (!tools || !(tools->items[tools->count].state = calloc(1, all[i]->state_size + 1)))
            return false;
        tools->items[tools->count++].tool = all[i];
        tools->gpu_checks |= all[i]->gpu_checks;
        if (all[i]->needs > tools->needs)
            tools->needs = all[i]->needs;
    }
    return true;
}

bool hrr_tools_notify(enum hrr_event_kind kind, struct hrr_event event)
{
    if (event.call)
        event.replay = event.call->replay;

    struct hrr_tools *tools = event.replay->tools;
    for (size_t i = 0; tools && i < tools->count; i++) {
        const struct hrr_tool *tool = tools->items[i].tool;

        if (!tool->on[kind])
            continue;
        event.state = tools->items[i].state;
        if (tool->is_serial)
            pthread_mutex_lock(&tools->items[i].lock);

        bool goes_on = tool->on[kind](&event);
        if (tool->is_serial)
            pthread_mutex_unlock(&tools->items[i].lock);
        if (!goes_on)
            return false;
    }
    return true;
}
