#include "archive/tool/info.h"

#include "archive/tool/show.h"
#include "common/number.h"

#include <inttypes.h>

struct info {
    const struct hrr_request *request;
    struct hrr_buffer out;
    struct hrr_forecast forecast; /* the worst so far */
    struct hrr_map exports;
    size_t shown;
};

static bool add_process(const struct hrr_process *process, size_t index, void *context,
                        struct hrr_error *error)
{
    struct info *info = context;
    struct hrr_survey survey;
    bool ok = hrr_survey_take(&survey, info->request, process, &info->exports, error);

    (void)index;
    if (ok && info->request->json) {
        hrr_buffer_append_text(&info->out, info->shown > 0 ? ",\n" : "\n");
        hrr_info_json(&info->out, &survey);
    } else if (ok) {
        hrr_info_text(&info->out, &survey);
    }
    if (info->shown++ == 0 || survey.forecast.outlook > info->forecast.outlook)
        info->forecast = survey.forecast;
    hrr_survey_free(&survey);
    return ok;
}

/* Of the processes that a replay with the same options would take. */
static bool collect_exports(struct info *info, const struct hrr_archive *archive,
                            struct hrr_error *error)
{
    uint64_t pid = info->request->pid;
    bool ok = true;

    for (size_t i = 0; ok && i < hrr_archive_info(archive)->process_count; i++) {
        struct hrr_process *process = hrr_process_open(archive, i, NULL);

        if (process && (pid == HRR_ANY || pid == hrr_process_info(process)->pid))
            ok = hrr_exports_collect(process, &info->exports, error);
        hrr_process_close(process);
    }
    return ok;
}

static void begin(struct info *info, const struct hrr_archive_info *archive)
{
    if (info->request->json) {
        hrr_buffer_printf(&info->out, "{\"format_version\": %" PRIu32 ", \"packed\": %s, ",
                          archive->format_version, archive->packed ? "true" : "false");
        if (archive->packed)
            hrr_buffer_printf(&info->out, "\"packed_bytes\": %" PRIu64 ", ", archive->packed_bytes);
        hrr_buffer_append_text(&info->out, "\"processes\": [");
        return;
    }
    hrr_show_text(&info->out, info->request->path);
    hrr_buffer_printf(&info->out, ": format %" PRIu32 ", %zu process%s", archive->format_version,
                      archive->process_count, archive->process_count == 1 ? "" : "es");
    if (archive->packed)
        hrr_buffer_printf(&info->out, ", packed into %s",
                          hrr_size_format(archive->packed_bytes).text);
    hrr_buffer_append_text(&info->out, "\n");
}

static void end(struct info *info)
{
    if (info->request->json) {
        hrr_buffer_printf(&info->out, "],\n\"should_replay\": %s, \"outlook\": ",
                          info->forecast.outlook <= HRR_OUTLOOK_PARTLY ? "true" : "false");
        hrr_json_text(&info->out, info->forecast.text);
        hrr_buffer_append_text(&info->out, "}\n");
        return;
    }
    hrr_buffer_append_text(&info->out, "\nshould replay: ");
    hrr_show_text(&info->out, info->forecast.text);
    hrr_buffer_append_text(&info->out, "\n");
}

int hrr_run_info(const struct hrr_request *request, struct hrr_error *error)
{
    static const struct hrr_forecast empty = {HRR_OUTLOOK_REFUSED, "no: it holds no process"};
    struct hrr_archive *archive = hrr_open_requested(request, request->path, error);
    struct info info = {.request = request, .forecast = empty};
    const struct hrr_archive_info *whole;
    bool ok;

    if (!archive)
        return HRR_EXIT_TROUBLE;
    whole = hrr_archive_info(archive);
    begin(&info, whole);
    ok = collect_exports(&info, archive, error) &&
         hrr_visit_processes(request, archive, add_process, &info, error);
    if (whole->damage || (request->pid == HRR_ANY && info.shown < whole->process_count))
        info.forecast = hrr_damaged_forecast;
    end(&info);
    ok = ok && hrr_emit(&info.out, error);
    hrr_buffer_free(&info.out);
    hrr_map_free(&info.exports);
    hrr_archive_close(archive);
    return hrr_exit_status(ok);
}
