/* --print and --save: what a launch's pointer argument points to, before and after the launch. */
#include "archive/notes.h"
#include "common/arithmetic.h"
#include "common/file.h"
#include "playback/engine/launch/regions.h"
#include "playback/engine/launch/wait.h"
#include "playback/view_request.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PRINTED_BY_DEFAULT 16
#define NPY_HEADER_SIZE 128

struct view {
    struct hrr_view_request request;
    const char *text;
    bool saves;
    atomic_bool is_reached;
};

struct views {
    struct view *items;
    size_t count;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->print.count + replay->options->save.count > 0;
}

static bool start(const struct hrr_event *event)
{
    const struct hrr_replay_options *options = event->replay->options;
    struct views *views = event->state;

    views->items = calloc(options->print.count + options->save.count, sizeof *views->items);
    if (!views->items)
        return hrr_tool_fail_memory(event);
    for (; views->count < options->print.count + options->save.count; views->count++) {
        struct view *view = &views->items[views->count];

        view->saves = views->count >= options->print.count;
        view->text = view->saves ? options->save.items[views->count - options->print.count]
                                 : options->print.items[views->count];
        hrr_view_request_parse(view->text, &view->request, NULL);
    }
    return options->save.count == 0 || mkdir(options->output, 0700) == 0 || errno == EEXIST ||
           HRR_TOOL_FAIL(event, "cannot make the folder %s: %s", options->output, strerror(errno));
}

static bool is_of(const struct view *view, const struct hrr_launch *launch)
{
    return view->request.position.index == launch->position.index &&
           view->request.position.node == launch->position.node;
}

static bool plan(const struct hrr_event *event)
{
    struct views *views = event->state;

    for (size_t i = 0; i < views->count; i++) {
        if (is_of(&views->items[i], event->launch)) {
            views->items[i].is_reached = true;
            hrr_launch_need(event->launch, HRR_NEED_WAIT);
        }
    }
    return true;
}

/* Finds the address, and how many elements to take from it. */
static bool locate(const struct view *view, const struct hrr_launch *launch, uint64_t *address,
                   uint64_t *count, struct hrr_error *error)
{
    const struct hrr_view_request *request = &view->request;
    const struct hrr_value *layout = hrr_value_find(launch->kernel, "arguments");
    const struct hrr_value *argument = hrr_value_at(layout, request->argument);
    const struct hrr_globals *globals = hrr_regions_globals(launch);
    uint64_t offset = hrr_note_number(argument, "offset");
    struct hrr_reachable region;

    if (!argument)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "the kernel has only %zu arguments, which count from 0",
                        hrr_value_count(layout));
    if (hrr_note_number(argument, "size") < sizeof *address || offset > launch->argument_size ||
        launch->argument_size - offset < sizeof *address)
        return hrr_fail(error, HRR_ERROR_INVALID, "that argument is not a pointer");
    memcpy(address, launch->arguments + offset, sizeof *address);
    if (!globals || !hrr_regions_find(globals, *address, 1, &region))
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "that argument is 0x%" PRIx64 ", which lies in no allocation", *address);

    uint64_t most = (region.address + region.size - *address) / request->size;
    *count = request->count ? request->count
             : view->saves  ? most
                            : hrr_lesser(most, PRINTED_BY_DEFAULT);
    return *count <= most || hrr_fail(error, HRR_ERROR_INVALID,
                                      "its allocation ends after %" PRIu64 " such values", most);
}

static void append_element(struct hrr_buffer *text, const struct hrr_view_request *request,
                           const uint8_t *bytes)
{
    unsigned spare_bits = 64 - 8 * (unsigned)request->size;
    uint64_t bits = 0;

    memcpy(&bits, bytes, request->size);
    if (request->kind == 'f')
        hrr_buffer_printf(text, " %.*g", request->size == sizeof(double) ? 17 : 9,
                          hrr_element_read(request->float_type, bytes));
    else if (request->kind == 'i')
        hrr_buffer_printf(text, " %" PRId64, (int64_t)(bits << spare_bits) >> spare_bits);
    else
        hrr_buffer_printf(text, " %" PRIu64, bits);
}

static bool print(const struct view *view, const struct hrr_launch *launch, const char *moment,
                  const uint8_t *bytes, uint64_t count, struct hrr_error *error)
{
    struct hrr_buffer text = {0};

    for (uint64_t i = 0; i < count; i++)
        append_element(&text, &view->request, bytes + i * view->request.size);
    bool succeeded = !text.failed || hrr_fail_memory(error);
    if (succeeded)
        hrr_launch_print(launch, "argument %" PRIu64 " %s:%s", view->request.argument, moment,
                         hrr_buffer_text(&text));
    hrr_buffer_free(&text);
    return succeeded;
}

/* NumPy has no bfloat, so those become floats. */
static bool save(const struct view *view, const struct hrr_launch *launch, const char *moment,
                 const uint8_t *bytes, uint64_t count, struct hrr_error *error)
{
    static const uint8_t magic[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_SIZE - 10, 0};
    const struct hrr_view_request *request = &view->request;
    bool widens = request->kind == 'f' && request->float_type == HRR_ELEMENT_BF16;
    struct hrr_buffer file = {0};
    struct hrr_buffer path = {0};

    hrr_buffer_append(&file, magic, sizeof magic);
    hrr_buffer_printf(&file, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (%" PRIu64 ",)}",
                      request->kind, widens ? sizeof(float) : request->size, count);
    hrr_buffer_printf(&file, "%*s", NPY_HEADER_SIZE - (int)file.size, "\n");
    if (!widens)
        hrr_buffer_append(&file, bytes, count * request->size);
    for (uint64_t i = 0; widens && i < count; i++)
        hrr_buffer_append(&file, (uint8_t[]){0, 0, bytes[2 * i], bytes[2 * i + 1]}, sizeof(float));
    hrr_buffer_printf(&path, "%s/%" PRIu64, launch->call->replay->options->output,
                      request->position.index);
    if (request->position.node != HRR_NO_NODE)
        hrr_buffer_printf(&path, "-%" PRIu64, request->position.node);
    hrr_buffer_printf(&path, "-%" PRIu64 "-%s.npy", request->argument, moment);

    bool succeeded =
        file.failed || path.failed
            ? hrr_fail_memory(error)
            : hrr_file_replace(hrr_buffer_text(&path), file.data, file.size, 0600, error);
    if (succeeded)
        hrr_replay_note(launch->call, HRR_SECTION_NOTE, "--save wrote %s", hrr_buffer_text(&path));
    hrr_buffer_free(&file);
    hrr_buffer_free(&path);
    return succeeded;
}

static bool show(const struct view *view, const struct hrr_launch *launch, const char *moment)
{
    struct hrr_error error;
    uint64_t address = 0;
    uint64_t count = 0;
    uint8_t *bytes = NULL;
    bool succeeded = locate(view, launch, &address, &count, &error) &&
                     ((bytes = malloc(count * view->request.size + 1)) || hrr_fail_memory(&error));

    if (succeeded &&
        !hrr_wait_for_copy(launch, bytes, (void *)address, count * view->request.size)) {
        free(bytes);
        return false;
    }
    succeeded =
        succeeded && (view->saves ? save : print)(view, launch, moment, bytes, count, &error);
    free(bytes);
    if (!succeeded)
        hrr_fail_within(&error, "--%s %s", view->saves ? "save" : "print", view->text);
    return succeeded || hrr_replay_fail(launch->call, &error);
}

static bool show_all(const struct hrr_event *event, const char *moment)
{
    const struct views *views = event->state;

    for (size_t i = 0; i < views->count; i++) {
        if (is_of(&views->items[i], event->launch) &&
            !show(&views->items[i], event->launch, moment))
            return false;
    }
    return true;
}

static bool show_before(const struct hrr_event *event)
{
    return event->launch->runs > 0 || show_all(event, "before");
}

static bool show_after(const struct hrr_event *event)
{
    return show_all(event, "after");
}

static bool finish(const struct hrr_event *event)
{
    const struct views *views = event->state;
    struct hrr_report *report = event->replay->report;

    for (size_t i = 0; i < views->count; i++) {
        struct hrr_position wanted = views->items[i].request.position;

        if (!views->items[i].is_reached)
            hrr_report_note(report,
                            hrr_report_stopped(report) ? HRR_SECTION_NOTE : HRR_SECTION_ERROR,
                            "no kernel ran at %s: --trace-kernels lists the launches",
                            hrr_position_format(wanted.index, wanted.node).text);
    }
    return true;
}

const struct hrr_tool hrr_view_argument_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct views),
    .on = {[HRR_ON_START] = start,
           [HRR_ON_PLAN_LAUNCH] = plan,
           [HRR_ON_BEFORE_RUN] = show_before,
           [HRR_ON_LAUNCHED] = show_after,
           [HRR_ON_FINISH] = finish},
};
