#include "playback/engine/hang.h"

#include "common/buffer.h"
#include "playback/engine/code/source_line.h"
#include "playback/engine/fault.h"
#include "playback/kernel_name.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_LINES_SHOWN 24

static int by_file_and_line(const void *first, const void *second)
{
    return strverscmp(((const struct hrr_source_line *)first)->text,
                      ((const struct hrr_source_line *)second)->text);
}

static void list_lines(struct hrr_buffer *text, struct hrr_source_line *lines, size_t count)
{
    size_t shown = 0;

    qsort(lines, count, sizeof *lines, by_file_and_line);
    for (size_t i = 0; i < count; i++) {
        bool is_new = *lines[i].text && (i == 0 || strcmp(lines[i].text, lines[i - 1].text) != 0);

        if (is_new && shown++ < MOST_LINES_SHOWN)
            hrr_buffer_printf(text, "%s%s", shown > 1 ? ", " : "", lines[i].text);
    }
    if (shown > MOST_LINES_SHOWN)
        hrr_buffer_printf(text, ", and %zu more lines", shown - MOST_LINES_SHOWN);
}

static void describe_code(struct hrr_buffer *text, struct hrr_replay *replay,
                          const struct hrr_dispatch *dispatch,
                          const struct hrr_gpu_whereabouts *found)
{
    struct hrr_source_line *lines = calloc(found->offset_count + 1, sizeof *lines);
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;

    for (size_t i = 0; i < found->offset_count; i++) {
        uint64_t offset = found->code_offsets[i];

        lowest = offset < lowest ? offset : lowest;
        highest = offset > highest ? offset : highest;
        if (lines && dispatch->kernel)
            lines[i] = hrr_source_line(replay->code, dispatch->kernel, dispatch->device, offset);
    }
    if (lines)
        list_lines(text, lines, found->offset_count);
    if (text->size == 0 && found->offset_count > 0)
        hrr_buffer_printf(text, "0x%" PRIx64 " to 0x%" PRIx64 " in its code object", lowest,
                          highest);
    free(lines);
}

static void report_whereabouts(const struct hrr_gpu_whereabouts *found, void *context)
{
    struct hrr_replay *replay = context;
    struct hrr_running_kernel *running = &replay->progress->running;
    struct hrr_dispatch dispatch = hrr_fault_identify(replay, found->kernel);
    struct hrr_demangled name = dispatch.kernel
                                    ? hrr_kernel_whole_name(replay->process, dispatch.kernel)
                                    : hrr_demangle(found->kernel);
    struct hrr_buffer code = {0};

    describe_code(&code, replay, &dispatch, found);
    running->position = dispatch.position;
    snprintf(running->kernel, sizeof running->kernel, "%s", name.text);
    snprintf(running->source, sizeof running->source, "%s", hrr_buffer_text(&code));
    snprintf(running->waves, sizeof running->waves,
             "of the waves of workgroup (%u, %u, %u), %u running, %u at a barrier and %u ended",
             found->workgroup[0], found->workgroup[1], found->workgroup[2],
             found->wave_count - found->at_barrier - found->ended, found->at_barrier, found->ended);
    hrr_buffer_free(&code);
    running->is_known = true;
}

void hrr_hang_listen(struct hrr_replay *replay)
{
    if (replay->softgpu)
        replay->softgpu->on_request(&replay->progress->running.is_asked, report_whereabouts,
                                    replay);
}
