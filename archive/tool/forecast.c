#include "archive/tool/forecast.h"

#include "archive/notes.h"
#include "model/attachments.h"
#include "model/meaning.h"

#include <stdio.h>
#include <stdlib.h>

const struct hrr_forecast hrr_damaged_forecast = {HRR_OUTLOOK_REFUSED,
                                                  "no: the archive is damaged"};

static void foresee_call(struct hrr_forecast *forecast, const char *api,
                         struct hrr_obstacle obstacle)
{
    bool is_refused = obstacle.outlook == HRR_OUTLOOK_REFUSED;

    if (obstacle.outlook <= forecast->outlook)
        return;
    forecast->outlook = obstacle.outlook;
    snprintf(forecast->text, sizeof forecast->text, "%s: %.100s will be %s, since %.400s",
             is_refused ? "no" : "not conclusively", api, is_refused ? "refused" : "skipped",
             obstacle.reason);
}

void hrr_forecast_call(struct hrr_forecast *forecast, const struct hrr_function *function,
                       const struct hrr_call *call, const struct hrr_map *exports)
{
    struct hrr_obstacle obstacle = hrr_function_obstacle(function);
    bool failed = call->returned && !hrr_call_succeeded(call);
    struct hrr_attachment attached;

    if (exports && !obstacle.reason && function->effect == HRR_EFFECT_IMPORT &&
        !(hrr_attachments_find(&call->before, HRR_ATTACHED_TOKEN, &attached) &&
          hrr_map_find(exports, attached.token.low)))
        obstacle = hrr_lone_import;
    if (!function || !failed || obstacle.outlook != HRR_OUTLOOK_REFUSED)
        foresee_call(forecast, call->api, obstacle);
}

static void foresee_gap(struct hrr_obstacle gap, void *context)
{
    struct hrr_forecast *forecast = context;

    if (gap.outlook <= forecast->outlook)
        return;
    forecast->outlook = gap.outlook;
    snprintf(forecast->text, sizeof forecast->text, "%s: %.500s",
             gap.outlook == HRR_OUTLOOK_PARTLY ? "yes, up to where the recording ends"
                                               : "not conclusively",
             gap.reason);
}

void hrr_forecast_process(struct hrr_forecast *forecast, const struct hrr_process *process)
{
    const struct hrr_value *note = hrr_note_next(process, "unreplayable", NULL);

    /* Only capture knows of a call whose arguments it could not read. */
    if (note)
        foresee_call(forecast, hrr_note_text(note, "api"),
                     (struct hrr_obstacle){HRR_OUTLOOK_REFUSED, hrr_note_text(note, "reason")});
    hrr_gaps_visit(process, foresee_gap, forecast);
}

static bool has_exports(const struct hrr_process *process, const struct hrr_meaning *meanings)
{
    for (size_t i = 0; i < hrr_process_info(process)->api_count; i++) {
        if (meanings[i].effect == HRR_EFFECT_EXPORT)
            return true;
    }
    return false;
}

bool hrr_exports_collect(const struct hrr_process *process, struct hrr_map *exports,
                         struct hrr_error *error)
{
    struct hrr_meaning *meanings = hrr_meanings_load(process, error);
    struct hrr_reader *reader =
        meanings && has_exports(process, meanings) ? hrr_reader_open(process, NULL) : NULL;
    bool ok = meanings != NULL;
    const struct hrr_call *call;
    struct hrr_attachment attached;

    while (ok && reader && hrr_reader_skim(reader, &call, NULL) && call) {
        if (meanings[call->api_index].effect == HRR_EFFECT_EXPORT &&
            hrr_reader_decode(reader, NULL) &&
            hrr_attachments_find(&call->after, HRR_ATTACHED_TOKEN, &attached))
            ok = hrr_map_insert(exports, attached.token.low) || hrr_fail_memory(error);
    }
    hrr_reader_close(reader);
    free(meanings);
    return ok;
}
