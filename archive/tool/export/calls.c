#include "archive/tool/export/calls.h"

#include "archive/tool/export/statements.h"
#include "model/sequence.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_CALLS = 100000,
    /* A compiler's time grows faster than a function's length, and its literals share one stack. */
    BYTES_PER_PART = 1 << 15,
    UNKNOWN_DEVICE = -1,
};

struct call_writer {
    struct hrr_program *program;
    const struct hrr_meaning *meanings;
    size_t parts;
    size_t part_start; /* in the text */
    int device;
};

static void begin_part(struct call_writer *writer)
{
    struct hrr_buffer *out = &writer->program->calls;

    hrr_buffer_printf(out, "%sstatic void part_%zu(void)\n{\n", writer->parts ? "}\n\n" : "",
                      writer->parts + 1);
    writer->parts++;
    writer->part_start = out->size;
}

static bool add(struct hrr_call *call, void *context, struct hrr_error *error)
{
    struct call_writer *writer = context;
    const struct hrr_meaning *meaning = &writer->meanings[call->api_index];
    struct hrr_program *program = writer->program;

    if (program->calls.size - writer->part_start > BYTES_PER_PART)
        begin_part(writer);
    if (meaning->traits & HRR_TRAIT_CHANGES_DEVICE) {
        writer->device = UNKNOWN_DEVICE;
    } else if (call->device != writer->device && !(meaning->traits & HRR_TRAIT_LOCAL)) {
        hrr_buffer_printf(&program->calls, "    CALL(%" PRIu64 ", hipSetDevice(%d));\n",
                          call->index, call->device);
        writer->device = call->device;
    }
    (void)error; /* the program has it */
    program->call = call;
    bool ok = hrr_program_add_statements(program, meaning);
    free(call);
    return ok;
}

static void end_parts(const struct call_writer *writer)
{
    struct hrr_buffer *out = &writer->program->calls;

    hrr_buffer_append_text(out, "}\n\nvoid make_calls(void)\n{\n");
    for (size_t part = 1; part <= writer->parts; part++)
        hrr_buffer_printf(out, "    part_%zu();\n", part);
    hrr_buffer_append_text(out, "}\n");
}

bool hrr_program_add_calls(struct hrr_program *program)
{
    struct hrr_meaning *meanings = hrr_meanings_load(program->process, program->error);
    struct hrr_reader *reader = meanings ? hrr_reader_open(program->process, program->error) : NULL;
    struct call_writer writer = {.program = program, .meanings = meanings};
    struct hrr_sequence sequence = {.take = add, .context = &writer};
    const struct hrr_call *call = NULL;
    bool ok = reader != NULL;

    begin_part(&writer);
    while (ok && (ok = hrr_reader_next(reader, &call, program->error)) && call)
        ok = call->index < MOST_CALLS
                 ? hrr_sequence_add(&sequence, reader, &meanings[call->api_index], program->error)
                 : hrr_fail(program->error, HRR_ERROR_LIMIT,
                            "it has more than 100,000 calls; keep those that matter with "
                            "hrr-replay --trim, and export that");
    ok = ok && hrr_sequence_finish(&sequence, program->error);
    end_parts(&writer);
    hrr_sequence_free(&sequence);
    hrr_reader_close(reader);
    free(meanings);
    return ok;
}
