#include "archive/tool/export/calls.h"

#include "archive/tool/export/statements.h"
#include "common/array.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_CALLS = 100000,
    /* A compiler's time grows faster than a function's length, and its literals share one stack. */
    BYTES_PER_PART = 1 << 15,
    UNKNOWN_DEVICE = -1,
};

struct sequence {
    struct hrr_program *program;
    const struct hrr_meaning *meanings;
    struct hrr_call **held; /* calls that have not returned yet: one for each thread at most */
    size_t held_count, held_capacity;
    size_t parts;
    size_t part_start; /* in the text */
    int device;
};

static void begin_part(struct sequence *sequence)
{
    struct hrr_buffer *out = &sequence->program->calls;

    hrr_buffer_printf(out, "%sstatic void part_%zu(void)\n{\n", sequence->parts ? "}\n\n" : "",
                      sequence->parts + 1);
    sequence->parts++;
    sequence->part_start = out->size;
}

static bool add(struct sequence *sequence, const struct hrr_call *call)
{
    const struct hrr_meaning *meaning = &sequence->meanings[call->api_index];
    struct hrr_program *program = sequence->program;

    if (program->calls.size - sequence->part_start > BYTES_PER_PART)
        begin_part(sequence);
    if (meaning->traits & HRR_TRAIT_CHANGES_DEVICE) {
        sequence->device = UNKNOWN_DEVICE;
    } else if (call->device != sequence->device && !(meaning->traits & HRR_TRAIT_LOCAL)) {
        hrr_buffer_printf(&program->calls, "    CALL(%" PRIu64 ", hipSetDevice(%d));\n",
                          call->index, call->device);
        sequence->device = call->device;
    }
    program->call = call;
    return hrr_program_add_statements(program, meaning);
}

static uint64_t end_of(const struct hrr_call *call)
{
    return call->returned ? call->return_order : UINT64_MAX;
}

/* Adds the held calls that had returned by `order`, the earliest first. */
static bool add_returned(struct sequence *sequence, uint64_t order)
{
    bool ok = true;

    while (ok && sequence->held_count &&
           end_of(sequence->held[sequence->held_count - 1]) <= order) {
        struct hrr_call *call = sequence->held[--sequence->held_count];

        ok = add(sequence, call);
        free(call);
    }
    return ok;
}

static bool hold(struct sequence *sequence, const struct hrr_reader *reader)
{
    struct hrr_call *call = hrr_reader_keep(reader, sequence->program->error);
    size_t place = sequence->held_count;

    if (!call || !HRR_ARRAY_RESERVE(sequence->held, sequence->held_capacity, place + 1)) {
        free(call);
        return hrr_fail_memory(sequence->program->error);
    }
    for (; place > 0 && end_of(sequence->held[place - 1]) <= end_of(call); place--)
        sequence->held[place] = sequence->held[place - 1];
    sequence->held[place] = call;
    sequence->held_count++;
    return true;
}

static bool releases_something(const struct hrr_meaning *meaning)
{
    const struct hrr_type *parameters = meaning->signature ? meaning->signature->arguments : NULL;

    for (uint32_t i = 0; parameters && i < parameters->length; i++) {
        if (parameters->fields[i].flags & HRR_FIELD_RELEASES)
            return true;
    }
    return meaning->effect == HRR_EFFECT_RELEASE;
}

/*
 * A call counts from its return, so that no wait comes before the work that ends it. A release
 * counts from its entry, since another thread may get the same address before it returns.
 */
static bool take(struct sequence *sequence, const struct hrr_reader *reader,
                 const struct hrr_call *call)
{
    if (call->index >= MOST_CALLS)
        return hrr_fail(sequence->program->error, HRR_ERROR_LIMIT,
                        "it has more than 100,000 calls; keep those that matter with "
                        "hrr-replay --trim, and export that");
    if (!add_returned(sequence, call->entry_order))
        return false;
    if (call->entry_order == 0 || releases_something(&sequence->meanings[call->api_index]))
        return add(sequence, call);
    return hold(sequence, reader);
}

static void end_parts(const struct sequence *sequence)
{
    struct hrr_buffer *out = &sequence->program->calls;

    hrr_buffer_append_text(out, "}\n\nvoid make_calls(void)\n{\n");
    for (size_t part = 1; part <= sequence->parts; part++)
        hrr_buffer_printf(out, "    part_%zu();\n", part);
    hrr_buffer_append_text(out, "}\n");
}

bool hrr_program_add_calls(struct hrr_program *program)
{
    struct hrr_meaning *meanings = hrr_meanings_load(program->process, program->error);
    struct hrr_reader *reader = meanings ? hrr_reader_open(program->process, program->error) : NULL;
    struct sequence sequence = {.program = program, .meanings = meanings};
    const struct hrr_call *call = NULL;
    bool ok = reader != NULL;

    begin_part(&sequence);
    while (ok && (ok = hrr_reader_next(reader, &call, program->error)) && call)
        ok = take(&sequence, reader, call);
    ok = ok && add_returned(&sequence, UINT64_MAX);
    end_parts(&sequence);
    while (sequence.held_count)
        free(sequence.held[--sequence.held_count]);
    free((void *)sequence.held);
    hrr_reader_close(reader);
    free(meanings);
    return ok;
}
