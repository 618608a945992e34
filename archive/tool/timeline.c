/* Chrome's trace event format: a slice for each call, on a track for each thread. */
#include "archive/notes.h"
#include "archive/tool/command.h"
#include "archive/tool/show.h"
#include "archive/tool/values.h"
#include "common/arithmetic.h"
#include "common/demangle/demangle.h"
#include "common/map.h"
#include "model/ranges.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRACE_START "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n"

/* A roctx range, from the first call that queued work in it to the last. */
struct range_slice {
    uint32_t thread;
    uint64_t start_ns, end_ns;
    char name[];
};

struct timeline {
    const struct hrr_request *request;
    FILE *file; /* NULL for stdout */
    struct hrr_buffer out;
    struct hrr_buffer text;
    uint64_t origin_ns; /* when the first process began */
    size_t events;
    /* Of the process in hand. Tracks are numbered by us, since process ids can repeat. */
    const struct hrr_process *process;
    size_t track;
    uint64_t start_ns;
    uint32_t named_threads;
    struct hrr_places places;
    struct hrr_map ranges; /* by id */
};

static bool flush(struct timeline *timeline, struct hrr_error *error)
{
    struct hrr_buffer *out = &timeline->out;

    if (!timeline->file || out->failed)
        return hrr_emit(out, error);
    if (fwrite(out->data, 1, out->size, timeline->file) != out->size)
        return hrr_fail_errno(error, "cannot write %s", timeline->request->output);
    hrr_buffer_clear(out);
    return true;
}

static void begin_event(struct timeline *timeline, const char *phase, uint32_t thread)
{
    hrr_buffer_printf(&timeline->out, "%s{\"ph\": \"%s\", \"pid\": %zu, \"tid\": %" PRIu32 ", ",
                      timeline->events++ > 0 ? ",\n" : "", phase, timeline->track, thread + 1);
}

/* Writes and empties the text that was gathered. */
static void add_gathered(struct timeline *timeline)
{
    hrr_json_text(&timeline->out, hrr_buffer_text(&timeline->text));
    timeline->out.failed |= timeline->text.failed;
    hrr_buffer_clear(&timeline->text);
}

static void name_track(struct timeline *timeline, const char *what, uint32_t thread)
{
    begin_event(timeline, "M", thread);
    hrr_buffer_printf(&timeline->out, "\"name\": \"%s_name\", \"args\": {\"name\": ", what);
    add_gathered(timeline);
    hrr_buffer_append_text(&timeline->out, "}}");
}

static void add_microseconds(struct hrr_buffer *out, const char *key, uint64_t ns)
{
    hrr_buffer_printf(out, "\"%s\": %" PRIu64 ".%03" PRIu64 ", ", key, ns / 1000, ns % 1000);
}

static void add_call(struct timeline *timeline, const struct hrr_meaning *meaning,
                     const struct hrr_call *call)
{
    struct hrr_show show = {&timeline->text, timeline->process, &timeline->places, false, {0}};
    uint64_t kernel = meaning->effect == HRR_EFFECT_LAUNCH ? hrr_call_kernel(call) : 0;

    for (; timeline->named_threads <= call->thread; timeline->named_threads++) {
        hrr_buffer_printf(&timeline->text, "thread %" PRIu32, timeline->named_threads);
        name_track(timeline, "thread", timeline->named_threads);
    }
    /* A slice that only begins is drawn as unfinished. */
    begin_event(timeline, call->returned ? "X" : "B", call->thread);
    add_microseconds(&timeline->out, "ts", timeline->start_ns + call->entry_ns);
    if (call->returned)
        add_microseconds(&timeline->out, "dur", call->duration_ns);
    hrr_buffer_append_text(&timeline->out, "\"cat\": \"hip\", \"name\": ");
    hrr_buffer_append_text(&timeline->text, call->api);
    if (kernel != 0)
        hrr_buffer_printf(&timeline->text, " %s",
                          hrr_demangle(hrr_symbol_of(timeline->process, "kernel", kernel)).text);
    add_gathered(timeline);
    hrr_buffer_printf(&timeline->out,
                      ", \"args\": {\"index\": %" PRIu64 ", \"call\": ", call->index);
    hrr_show_call(&show, call);
    add_gathered(timeline);
    hrr_buffer_append_text(&timeline->out, "}}");
}

static void begin_label(struct timeline *timeline, const char *phase, uint32_t thread,
                        const char *name, uint64_t ns)
{
    begin_event(timeline, phase, thread);
    add_microseconds(&timeline->out, "ts", timeline->start_ns + ns);
    hrr_buffer_append_text(&timeline->out, "\"name\": ");
    hrr_json_text(&timeline->out, name);
    hrr_buffer_append_text(&timeline->out, ", ");
}

static void follow_labels(struct timeline *timeline, const struct hrr_call *call)
{
    const struct hrr_value *label = NULL;

    while ((label = hrr_value_find_next(&call->before, HRR_MARK, label))) {
        begin_label(timeline, "i", call->thread, hrr_note_text(label, "name"), call->entry_ns);
        hrr_buffer_append_text(&timeline->out, "\"cat\": \"roctx\"}");
    }
    while ((label = hrr_call_next_range(call, label))) {
        struct hrr_map_entry *entry =
            hrr_map_insert(&timeline->ranges, hrr_note_number(label, "id"));
        const char *name = hrr_note_text(label, "name");
        struct range_slice *slice = entry ? entry->pointer : NULL;

        if (entry && !slice &&
            (slice = entry->pointer = malloc(sizeof *slice + strlen(name) + 1))) {
            *slice = (struct range_slice){call->thread, .start_ns = call->entry_ns};
            memcpy(slice->name, name, strlen(name) + 1);
        }
        if (slice)
            slice->end_ns = call->entry_ns + call->duration_ns;
        timeline->out.failed |= !slice;
    }
}

static void add_ranges(struct timeline *timeline)
{
    for (struct hrr_map_entry *entry = NULL; (entry = hrr_map_next(&timeline->ranges, entry));) {
        struct range_slice *slice = entry->pointer;

        if (!slice)
            continue;
        begin_label(timeline, "X", slice->thread, slice->name, slice->start_ns);
        add_microseconds(&timeline->out, "dur",
                         hrr_greater(slice->end_ns, slice->start_ns) - slice->start_ns);
        hrr_buffer_append_text(&timeline->out, "\"cat\": \"roctx\"}");
        free(slice);
    }
    hrr_map_free(&timeline->ranges);
}

static bool take_call(struct timeline *timeline, const struct hrr_meaning *meaning,
                      const struct hrr_call *call, struct hrr_error *error)
{
    if (!hrr_places_add(&timeline->places, meaning, call, error))
        return false;
    if (call->index >= timeline->request->first_index) {
        add_call(timeline, meaning, call);
        follow_labels(timeline, call);
    }
    hrr_places_release(&timeline->places, meaning, call);
    return flush(timeline, error);
}

static void begin_process(struct timeline *timeline, const struct hrr_process *process,
                          size_t index)
{
    const struct hrr_process_info *info = hrr_process_info(process);
    const struct hrr_value *note = hrr_value_find(&info->notes, "process");

    if (timeline->origin_ns == 0)
        timeline->origin_ns = info->start_ns;
    timeline->process = process;
    timeline->track = index + 1;
    timeline->start_ns =
        info->start_ns > timeline->origin_ns ? info->start_ns - timeline->origin_ns : 0;
    timeline->named_threads = 0;
    timeline->places = (struct hrr_places){.process = process};
    hrr_buffer_printf(&timeline->text, "%s, pid %" PRIu32,
                      hrr_value_text(hrr_value_find(note, "program"), "unknown"), info->pid);
    if (hrr_value_find(note, "rank"))
        hrr_buffer_printf(&timeline->text, ", rank %" PRIu64, hrr_note_number(note, "rank"));
    name_track(timeline, "process", 0);
}

static bool add_process(const struct hrr_process *process, size_t index, void *context,
                        struct hrr_error *error)
{
    struct timeline *timeline = context;
    const struct hrr_request *request = timeline->request;
    struct hrr_meaning *meanings = hrr_meanings_load(process, error);
    struct hrr_reader *reader = meanings ? hrr_reader_open(process, error) : NULL;
    const struct hrr_call *call;
    bool ok = reader != NULL;

    begin_process(timeline, process, index);
    while (ok && (ok = hrr_skim_requested(request, reader, &call, error)) && call &&
           call->index <= request->last_index)
        ok = hrr_reader_decode(reader, error)
                 ? take_call(timeline, &meanings[call->api_index], call, error)
                 : hrr_overlook(request, error);
    add_ranges(timeline);
    hrr_places_free(&timeline->places);
    hrr_reader_close(reader);
    free(meanings);
    return ok;
}

/* Only an earlier trace is overwritten. */
static bool is_replaceable(const char *path)
{
    char start[sizeof TRACE_START - 1];
    struct stat status;
    bool is_trace;
    FILE *file;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    file = fopen(path, "re");
    if (!file)
        return false;
    is_trace =
        fread(start, sizeof start, 1, file) == 1 && memcmp(start, TRACE_START, sizeof start) == 0;
    fclose(file);
    return is_trace;
}

/* A trace is as private as its archive. To be a reader of a pipe too would hide that it closed. */
static bool open_output(struct timeline *timeline, const char *path, struct hrr_error *error)
{
    int descriptor;

    if (!is_replaceable(path))
        return hrr_fail(error, HRR_ERROR_SYSTEM,
                        "%s exists and is not a trace; choose another name", path);
    descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    timeline->file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (timeline->file)
        return true;
    hrr_fail_errno(error, "cannot write %s", path);
    if (descriptor >= 0)
        close(descriptor);
    return false;
}

int hrr_run_timeline(const struct hrr_request *request, struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_open_requested(request, request->path, error);
    struct timeline timeline = {.request = request};
    bool ok = archive && (!request->output || open_output(&timeline, request->output, error));

    hrr_buffer_append_text(&timeline.out, TRACE_START);
    ok = ok && hrr_visit_processes(request, archive, add_process, &timeline, error);
    hrr_buffer_append_text(&timeline.out, "\n]}\n");
    ok = ok && flush(&timeline, error);
    if (timeline.file && fclose(timeline.file) != 0 && ok)
        ok = hrr_fail_errno(error, "cannot write %s", request->output);
    hrr_buffer_free(&timeline.out);
    hrr_buffer_free(&timeline.text);
    hrr_archive_close(archive);
    return hrr_exit_status(ok);
}
