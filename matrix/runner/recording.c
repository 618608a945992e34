#include "matrix/runner/recording.h"

#include "model/api/lookup.h"
#include "model/api/type.h"

#include <hrr/archive.h>

static void note_machine(struct hrr_matrix *matrix, const struct hrr_value *notes)
{
    const struct hrr_value *runtime = hrr_value_find(notes, "runtime");
    size_t gpus = 0;

    if (runtime) {
        matrix->runtime_version = (int)hrr_value_number(hrr_value_find(runtime, "version"), 0);
        matrix->release = hrr_release_for(matrix->runtime_version);
    }
    for (const struct hrr_value *device = hrr_value_find(notes, "device"); device;
         device = hrr_value_find_next(notes, "device", device)) {
        if (gpus++ == 0)
            matrix->target =
                hrr_matrix_text(matrix, "%s", hrr_value_text(hrr_value_find(device, "target"), ""));
    }
    if (gpus > matrix->gpus)
        matrix->gpus = gpus;
}

static bool is_readable(const struct hrr_value *value)
{
    for (size_t i = 0; i < hrr_value_count(value); i++) {
        if (!is_readable(hrr_value_at(value, i)))
            return false;
    }
    return value->kind != HRR_VALUE_UNREADABLE;
}

static bool is_recorded(const struct hrr_value *record, const struct hrr_field *field)
{
    const struct hrr_value *value = hrr_value_find(record, field->name);

    return value && value->kind != HRR_VALUE_ABSENT && is_readable(value);
}

/* The name of a parameter that a successful call lacks, or NULL. */
static const char *missing_argument(const struct hrr_call *call, const struct hrr_type *arguments)
{
    for (uint32_t i = 0; i < arguments->length; i++) {
        const struct hrr_field *field = &arguments->fields[i];

        if (field->flags & (HRR_FIELD_OMIT | HRR_FIELD_WHEN))
            continue;
        if (((field->flags & HRR_FIELD_IN) && !is_recorded(&call->inputs, field)) ||
            ((field->flags & HRR_FIELD_OUT) && !is_recorded(&call->outputs, field)))
            return field->name;
    }
    return NULL;
}

static void note_call(struct hrr_matrix *matrix, const struct hrr_call *call, int function,
                      struct hrr_recording *recording)
{
    const struct hrr_signature *signature = &matrix->release->signatures[function];
    struct hrr_observation *observation = &matrix->observations[function];
    const char *missing;

    recording->calls[function]++;
    if (!call->returned) {
        recording->in_flight = function;
        return;
    }
    if (hrr_returns_status(signature) && hrr_value_number(&call->result, 1) != 0) {
        observation->failed++;
        observation->status =
            hrr_matrix_text(matrix, "%s", call->result.label ? call->result.label : "an error");
        return;
    }
    recording->succeeded[function]++;
    observation->succeeded++;
    missing = missing_argument(call, signature->arguments);
    if (missing)
        hrr_matrix_fail_function(matrix, function,
                                 hrr_matrix_text(matrix, "'%s' was not recorded", missing));
}

static bool read_calls(struct hrr_matrix *matrix, struct hrr_reader *reader,
                       struct hrr_recording *recording, struct hrr_error *error)
{
    const struct hrr_call *call;

    while (hrr_reader_next(reader, &call, error)) {
        int function;

        if (!call)
            return true;
        function = hrr_function_find(call->api);
        if (function < 0 || !matrix->release)
            return hrr_fail(error, HRR_ERROR_INVALID, "the layout of %s is unknown", call->api);
        note_call(matrix, call, function, recording);
    }
    return false;
}

static bool read_process(struct hrr_matrix *matrix, const struct hrr_archive *archive, size_t index,
                         struct hrr_recording *recording, struct hrr_error *error)
{
    struct hrr_process *process = hrr_process_open(archive, index, error);
    struct hrr_reader *reader = process ? hrr_reader_open(process, error) : NULL;
    bool read = false;

    if (reader) {
        note_machine(matrix, &hrr_process_info(process)->notes);
        read = read_calls(matrix, reader, recording, error);
    }
    hrr_reader_close(reader);
    hrr_process_close(process);
    return read;
}

bool hrr_recording_read(struct hrr_matrix *matrix, const char *path,
                        struct hrr_recording *recording, struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_archive_open(path, 0, error);
    bool read = archive != NULL;

    *recording = (struct hrr_recording){.in_flight = -1};
    for (size_t i = 0; read && i < hrr_archive_info(archive)->process_count; i++)
        read = read_process(matrix, archive, i, recording, error);
    hrr_archive_close(archive);
    return read;
}
