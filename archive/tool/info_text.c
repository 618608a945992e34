#include "archive/notes.h"
#include "archive/tool/info.h"
#include "archive/tool/show.h"
#include "common/demangle/demangle.h"
#include "common/number.h"
#include "model/api/version.h"

#include <inttypes.h>
#include <string.h>

enum {
    TOP_KERNELS = 10
};

static void begin_row(struct hrr_buffer *out, const char *heading)
{
    hrr_buffer_printf(out, "\n  %-13s ", heading);
}

static void add_text_of(struct hrr_buffer *out, const struct hrr_value *note, const char *key)
{
    hrr_show_text(out, hrr_value_text(hrr_value_find(note, key), "unknown"));
}

static void add_count(struct hrr_buffer *out, uint64_t count, const char *one, const char *many)
{
    hrr_buffer_printf(out, "%s %s", hrr_number_format(count).text, count == 1 ? one : many);
}

static void add_title(struct hrr_buffer *out, const struct hrr_process_info *info)
{
    const struct hrr_value *process = hrr_value_find(&info->notes, "process");

    hrr_buffer_printf(out, "\nprocess %" PRIu32 " (", info->pid);
    add_text_of(out, process, "program");
    hrr_buffer_append_text(out, ")");
    if (hrr_value_find(process, "rank"))
        hrr_buffer_printf(out, ", rank %" PRIu64, hrr_note_number(process, "rank"));
    if (hrr_value_find(process, "world_size"))
        hrr_buffer_printf(out, " of %" PRIu64, hrr_note_number(process, "world_size"));
}

static void add_ending(struct hrr_buffer *out, const struct hrr_survey *survey)
{
    const struct hrr_process_info *info = hrr_process_info(survey->process);

    begin_row(out, "ended");
    if (info->ending == HRR_ENDING_SIGNALLED)
        hrr_buffer_printf(out, "by signal %d (%s)", info->ending_code,
                          strsignal(info->ending_code));
    else if (info->live)
        hrr_buffer_append_text(out, "not yet: it is still being recorded");
    else if (info->complete)
        hrr_buffer_append_text(out, "cleanly");
    else if (info->stop_reason || info->damage)
        hrr_buffer_append_text(out, "after the last call that the archive has");
    else
        hrr_buffer_append_text(out, "without its exit handlers");
    if (info->ending == HRR_ENDING_EXITED)
        hrr_buffer_printf(out, ", with exit status %d", info->ending_code);
    if (info->stop_reason) {
        begin_row(out, "incomplete");
        hrr_show_text(out, info->stop_reason);
    }
    if (hrr_survey_is_damaged(survey)) {
        begin_row(out, "damage");
        hrr_show_text(out, survey->damage.message);
    }
}

static void add_in_flight(struct hrr_buffer *out, const struct hrr_survey *survey)
{
    struct hrr_show show = {.out = out, .process = survey->process};

    for (size_t i = 0; i < survey->in_flight_count; i++) {
        const struct hrr_call *call = survey->in_flight[i];

        begin_row(out, "in flight");
        hrr_buffer_printf(out, "%" PRIu64 " [t%" PRIu32 "] ", call->index, call->thread);
        hrr_show_invocation(&show, call);
    }
    if (survey->calls_in_flight > survey->in_flight_count) {
        begin_row(out, "");
        hrr_buffer_printf(out, "and %" PRIu64 " more, which dump lists",
                          survey->calls_in_flight - survey->in_flight_count);
    }
}

static void add_machine(struct hrr_buffer *out, const struct hrr_value *notes)
{
    const struct hrr_value *note = hrr_value_find(notes, "runtime");
    int version = (int)hrr_note_number(note, "version");

    if (note) {
        begin_row(out, "runtime");
        hrr_buffer_printf(out, "HIP %s.%d, read with the layouts of ",
                          hrr_version_name(version).text, hrr_version_build(version));
        add_text_of(out, note, "release");
    }
    for (note = NULL; (note = hrr_value_find_next(notes, "device", note));) {
        hrr_buffer_printf(out, "\n  device %-6" PRIu64 " ", hrr_note_number(note, "ordinal"));
        add_text_of(out, note, "name");
        hrr_buffer_append_text(out, ", ");
        add_text_of(out, note, "target");
        hrr_buffer_printf(out, ", %s, ", hrr_size_format(hrr_note_number(note, "memory")).text);
        add_count(out, hrr_note_number(note, "compute_units"), "compute unit", "compute units");
    }
}

static void add_totals(struct hrr_buffer *out, const struct hrr_survey *survey)
{
    const struct hrr_process_info *info = hrr_process_info(survey->process);

    begin_row(out, "calls");
    hrr_buffer_printf(out, "%s on ", hrr_number_format(survey->calls).text);
    add_count(out, survey->threads, "thread", "threads");
    hrr_buffer_printf(out, " in %.3f s, with ", (double)survey->end_ns / 1e9);
    add_count(out, survey->launches, "launch", "launches");
    if (survey->graph_launches > 0) {
        hrr_buffer_append_text(out, " and ");
        add_count(out, survey->graph_launches, "graph launch", "graph launches");
    }
    begin_row(out, "sizes");
    hrr_buffer_printf(
        out, "calls %s, notes %s, payloads %s", hrr_size_format(info->call_bytes).text,
        hrr_size_format(info->note_bytes).text, hrr_size_format(info->payload_bytes).text);
    if (survey->uncertain_writes > 0) {
        begin_row(out, "uncertain");
        add_count(out, survey->uncertain_writes, "write", "writes");
        hrr_buffer_printf(out, " to host memory (%s) while the GPU was busy",
                          hrr_size_format(survey->uncertain_bytes).text);
    }
}

static void add_warnings(struct hrr_buffer *out, const struct hrr_value *notes)
{
    const struct hrr_value *note = NULL;

    while ((note = hrr_value_find_next(notes, "caveat", note))) {
        begin_row(out, "caveat");
        add_text_of(out, note, "text");
    }
    while ((note = hrr_value_find_next(notes, "unreplayable", note))) {
        begin_row(out, "unreplayable");
        add_text_of(out, note, "api");
        hrr_buffer_append_text(out, ": ");
        add_text_of(out, note, "reason");
    }
}

static void add_tallies(struct hrr_buffer *out, const char *heading,
                        const struct hrr_tallies *tallies, size_t limit)
{
    int width = tallies->count ? (int)strlen(hrr_number_format(tallies->items[0].count).text) : 0;

    for (size_t i = 0; i < tallies->count && i < limit; i++) {
        begin_row(out, i == 0 ? heading : "");
        hrr_buffer_printf(out, "%*s  ", width, hrr_number_format(tallies->items[i].count).text);
        hrr_show_text(out, hrr_demangle_short(tallies->items[i].name).text);
    }
    if (tallies->count > limit) {
        begin_row(out, "");
        hrr_buffer_printf(out, "and %zu more, which --json lists", tallies->count - limit);
    }
}

void hrr_info_text(struct hrr_buffer *out, const struct hrr_survey *survey)
{
    const struct hrr_process_info *info = hrr_process_info(survey->process);

    add_title(out, info);
    add_ending(out, survey);
    add_in_flight(out, survey);
    add_machine(out, &info->notes);
    add_totals(out, survey);
    add_warnings(out, &info->notes);
    add_tallies(out, "kernels", &survey->kernels, TOP_KERNELS);
    add_tallies(out, "functions", &survey->apis, SIZE_MAX);
    hrr_buffer_append_text(out, "\n");
}
