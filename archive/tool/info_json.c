#include "archive/notes.h"
#include "archive/tool/info.h"
#include "archive/tool/show.h"
#include "common/demangle/demangle.h"

#include <inttypes.h>

static void add_number(struct hrr_buffer *out, const char *key, uint64_t number)
{
    hrr_buffer_printf(out, ", \"%s\": %" PRIu64, key, number);
}

static void add_text(struct hrr_buffer *out, const char *key, const char *text)
{
    hrr_buffer_printf(out, ", \"%s\": ", key);
    hrr_json_text(out, text);
}

static void add_value(struct hrr_show *show, const char *key, const struct hrr_value *value)
{
    hrr_buffer_printf(show->out, ", \"%s\": ", key);
    hrr_json_value(show, value);
}

static void add_ending(struct hrr_buffer *out, const struct hrr_survey *survey)
{
    const struct hrr_process_info *info = hrr_process_info(survey->process);

    hrr_buffer_printf(out, ", \"complete\": %s, \"live\": %s, \"ending\": ",
                      survey->complete ? "true" : "false", info->live ? "true" : "false");
    if (info->ending == HRR_ENDING_UNKNOWN)
        hrr_buffer_append_text(out, "null");
    else
        hrr_buffer_printf(out, "{\"%s\": %d}",
                          info->ending == HRR_ENDING_EXITED ? "exit" : "signal", info->ending_code);
    add_text(out, "stop_reason", info->stop_reason);
    add_text(out, "damage", hrr_survey_is_damaged(survey) ? survey->damage.message : NULL);
}

static void add_tallies(struct hrr_buffer *out, const struct hrr_survey *survey)
{
    hrr_buffer_append_text(out, ", \"apis\": {");
    for (size_t i = 0; i < survey->apis.count; i++) {
        hrr_buffer_append_text(out, i > 0 ? ", " : "");
        hrr_json_text(out, survey->apis.items[i].name);
        hrr_buffer_printf(out, ": %" PRIu64, survey->apis.items[i].count);
    }
    hrr_buffer_append_text(out, "}, \"kernels\": [");
    for (size_t i = 0; i < survey->kernels.count; i++) {
        const struct hrr_name_count *kernel = &survey->kernels.items[i];

        hrr_buffer_append_text(out, i > 0 ? ", {\"name\": " : "{\"name\": ");
        hrr_json_text(out, hrr_demangle(kernel->name).text);
        add_text(out, "symbol", kernel->name);
        add_number(out, "launches", kernel->count);
        hrr_buffer_append_text(out, "}");
    }
    hrr_buffer_append_text(out, "]");
}

static void add_notes_called(struct hrr_show *show, const char *key, const char *name)
{
    const char *separator = "";

    hrr_buffer_printf(show->out, ", \"%s\": [", key);
    for (const struct hrr_value *note = NULL; (note = hrr_note_next(show->process, name, note));) {
        hrr_buffer_append_text(show->out, separator);
        hrr_json_value(show, note);
        separator = ", ";
    }
    hrr_buffer_append_text(show->out, "]");
}

void hrr_info_json(struct hrr_buffer *out, const struct hrr_survey *survey)
{
    const struct hrr_process_info *info = hrr_process_info(survey->process);
    const struct hrr_value *process = hrr_value_find(&info->notes, "process");
    struct hrr_show show = {.out = out, .process = survey->process};

    hrr_buffer_printf(out, "{\"pid\": %" PRIu32, info->pid);
    add_value(&show, "program", hrr_value_find(process, "program"));
    add_value(&show, "rank", hrr_value_find(process, "rank"));
    add_ending(out, survey);
    add_number(out, "start_ns", info->start_ns);
    add_number(out, "duration_ns", survey->end_ns);
    add_number(out, "calls", survey->calls);
    add_number(out, "calls_in_flight", survey->calls_in_flight);
    add_number(out, "threads", survey->threads);
    add_number(out, "launches", survey->launches);
    add_number(out, "graph_launches", survey->graph_launches);
    add_number(out, "uncertain_writes", survey->uncertain_writes);
    add_number(out, "uncertain_bytes", survey->uncertain_bytes);
    add_number(out, "call_bytes", info->call_bytes);
    add_number(out, "note_bytes", info->note_bytes);
    add_number(out, "payload_bytes", info->payload_bytes);
    add_tallies(out, survey);
    hrr_buffer_append_text(out, ", \"in_flight\": [");
    for (size_t i = 0; i < survey->in_flight_count; i++) {
        hrr_buffer_append_text(out, i > 0 ? ", {" : "{");
        hrr_json_call(&show, survey->in_flight[i]);
        hrr_buffer_append_text(out, "}");
    }
    hrr_buffer_append_text(out, "]");
    add_value(&show, "runtime", hrr_value_find(&info->notes, "runtime"));
    add_notes_called(&show, "devices", "device");
    add_notes_called(&show, "caveats", "caveat");
    add_notes_called(&show, "unreplayable", "unreplayable");
    add_text(out, "outlook", survey->forecast.text);
    hrr_buffer_append_text(out, ", \"notes\": ");
    hrr_json_groups(&show, &info->notes);
    hrr_buffer_append_text(out, "}");
}
