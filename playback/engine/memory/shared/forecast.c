#include "playback/engine/memory/shared/forecast.h"

#include "playback/engine/operations.h"

#include <stdlib.h>

#define SOURCES 0 /* in place of a launch's number */

struct hrr_lookahead {
    struct hrr_reader *reader; /* NULL at the end */
    uint64_t read_until;       /* the last entry's order */
    /* The last check among those calls. */
    uint64_t check_order;
    uint64_t check_ns;
    struct hrr_map changes; /* lists, by launch */
};

static bool keep(struct hrr_lookahead *forecast, const struct hrr_attachment *attachment,
                 uint64_t order)
{
    struct hrr_coming_change *change = malloc(sizeof *change);

    if (change)
        *change = (struct hrr_coming_change){*attachment, order,
                                             hrr_map_get(&forecast->changes, attachment->number)};
    if (change && hrr_map_put(&forecast->changes, attachment->number, change))
        return true;
    free(change);
    return false;
}

static bool take_attachments(struct hrr_lookahead *forecast, const struct hrr_call *call,
                             const struct hrr_value *attachments, uint64_t order)
{
    struct hrr_attachment attachment;

    for (size_t i = 0; i < hrr_value_count(attachments); i++) {
        enum hrr_attachment_kind kind = hrr_attachment_kind(&attachments->list.items[i]);
        bool is_source = kind == HRR_ATTACHED_UPLOAD_CHANGED;

        if ((kind == HRR_ATTACHED_HOST_CHECK || is_source) && order > forecast->check_order) {
            forecast->check_order = order;
            forecast->check_ns = call->entry_ns + call->duration_ns;
        }
        if ((kind == HRR_ATTACHED_HOST_CHANGE || is_source) &&
            hrr_attachment_read(&attachments->list.items[i], &attachment) &&
            is_source == (attachment.number == SOURCES) && !keep(forecast, &attachment, order))
            return false;
    }
    return true;
}

/* A call that entered after that check has nothing that is older. */
static bool read_ahead(struct hrr_replay_call *call, struct hrr_lookahead *forecast)
{
    const struct hrr_meaning *meanings = call->replay->operations->meanings;
    uint64_t now = call->recorded->entry_order;
    uint64_t until = 0;
    const struct hrr_call *ahead;

    while (forecast->reader) {
        if (!until && forecast->check_order > now)
            until = forecast->check_order;
        if (until && forecast->read_until >= until)
            break;
        if (!hrr_reader_skim(forecast->reader, &ahead, NULL) || !ahead ||
            (ahead->entry_order && meanings[ahead->api_index].effect &&
             !hrr_reader_decode(forecast->reader, NULL))) {
            hrr_reader_close(forecast->reader);
            forecast->reader = NULL;
        } else if (ahead->entry_order && meanings[ahead->api_index].effect) {
            forecast->read_until = ahead->entry_order;
            if (!take_attachments(forecast, ahead, &ahead->before, ahead->entry_order) ||
                !take_attachments(forecast, ahead, &ahead->after, ahead->return_order))
                return hrr_replay_fail_memory(call);
        }
    }
    return true;
}

/* NULL is reported. */
static struct hrr_lookahead *forecast_at(struct hrr_replay_call *call)
{
    struct hrr_shared *shared = call->replay->memory->shared;
    struct hrr_error error;

    if (!shared->forecast) {
        struct hrr_lookahead *forecast = calloc(1, sizeof *forecast);

        hrr_fail_memory(&error);
        if (!forecast || !(forecast->reader = hrr_reader_open(call->replay->process, &error))) {
            free(forecast);
            hrr_replay_fail(call, &error);
            return NULL;
        }
        shared->forecast = forecast;
    }
    return read_ahead(call, shared->forecast) ? shared->forecast : NULL;
}

bool hrr_forecast_take_launch(struct hrr_replay_call *call, uint64_t launch,
                              struct hrr_coming_change **changes)
{
    struct hrr_lookahead *forecast = forecast_at(call);

    *changes = forecast ? hrr_map_get(&forecast->changes, launch) : NULL;
    if (*changes)
        hrr_map_remove(&forecast->changes, launch);
    return forecast != NULL;
}

bool hrr_forecast_sources(struct hrr_replay_call *call, struct hrr_coming_change **changes)
{
    struct hrr_lookahead *forecast = forecast_at(call);
    struct hrr_map_entry *list = forecast ? hrr_map_find(&forecast->changes, SOURCES) : NULL;

    *changes = list ? list->pointer : NULL;
    for (struct hrr_coming_change **link = changes, *change; (change = *link);) {
        if (change->order > call->recorded->entry_order) {
            link = &change->next;
        } else {
            *link = change->next;
            free(change);
        }
    }
    if (list)
        list->pointer = *changes;
    return forecast != NULL;
}

uint64_t hrr_forecast_next_check_ns(struct hrr_replay_call *call)
{
    const struct hrr_lookahead *forecast = forecast_at(call);

    return forecast && forecast->check_order > call->recorded->entry_order ? forecast->check_ns : 0;
}
