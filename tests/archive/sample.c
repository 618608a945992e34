#include "tests/archive/sample.h"

#include <ftw.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct hrr_enumerator statuses[] = {{"failure", 5}, {"success", 0}, {"okay", 0}};
static const struct hrr_type status = {
    .name = "status", .shape = HRR_SHAPE_ENUM, .length = 3, .enumerators = statuses};
static const struct hrr_type integer = {.shape = HRR_SHAPE_SIGNED};
static const struct hrr_type stream_handle = {.name = "stream", .shape = HRR_SHAPE_HANDLE};
static const struct hrr_type to_stream = {.shape = HRR_SHAPE_POINTER, .element = &stream_handle};
static const struct hrr_type to_shape;
static const struct hrr_field shape_fields[] = {{.name = "width", .type = &integer},
                                                {.name = "state", .type = &status},
                                                {.name = "inner", .type = &to_shape}};
static const struct hrr_type shape = {
    .name = "shape", .shape = HRR_SHAPE_STRUCT, .length = 3, .fields = shape_fields};
static const struct hrr_type to_shape = {.shape = HRR_SHAPE_POINTER, .element = &shape};

static const struct hrr_field query_fields[] = {{.name = "value", .type = &integer}};
static const struct hrr_field create_fields[] = {{.name = "made", .type = &to_stream},
                                                 {.name = "shape", .type = &to_shape},
                                                 {.name = "anything", .type = &integer}};
static const struct hrr_type query = {
    .shape = HRR_SHAPE_STRUCT, .length = 1, .fields = query_fields};
static const struct hrr_type create = {
    .shape = HRR_SHAPE_STRUCT, .length = 3, .fields = create_fields};
static const struct hrr_field result = {.name = "result", .type = &status};
static const struct hrr_signature signatures[] = {{&query, &result, true},
                                                  {&create, &result, true}};
static const struct hrr_release release = {.name = "1.0", .signatures = signatures};
static const struct hrr_function functions[] = {{.name = "query"}, {.name = "create"}};

static int remove_entry(const char *path, const struct stat *status_of, int kind, struct FTW *place)
{
    (void)status_of;
    (void)kind;
    (void)place;
    return remove(path);
}

void sample_remove(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int sample_enter_folder(void **state)
{
    /* Thousands of small archives are made, each with its fsync, so memory is much faster. */
    const char *root = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : P_tmpdir;
    static struct sample_path folder;

    snprintf(folder.text, sizeof folder.text, "%s/hrr-test-XXXXXX", root);
    *state = folder.text;
    return mkdtemp(folder.text) ? chdir(folder.text) : -1;
}

int sample_leave_folder(void **state)
{
    sample_remove(*state);
    return chdir("/");
}

struct hrr_writer_options sample_options(const char *path)
{
    return (struct hrr_writer_options){
        .path = path,
        .run = SAMPLE_RUN,
        .functions = functions,
        .function_count = SAMPLE_FUNCTION_COUNT,
        .release = &release,
    };
}

struct hrr_writer *sample_open(const struct hrr_writer_options *options)
{
    if (!hrr_folder_create(options->path, NULL, HRR_EXISTING_JOIN, NULL))
        return NULL;
    return hrr_writer_open(options, NULL);
}

void sample_query(struct hrr_stream *stream, uint64_t value, bool local)
{
    struct hrr_encoder *encoder;

    hrr_stream_begin_entry(stream, SAMPLE_QUERY, 0, local);
    hrr_stream_commit_entry(stream);
    encoder = hrr_stream_begin_return(stream);
    hrr_put_enum(encoder, 0);
    hrr_put_unsigned(encoder, value);
    hrr_stream_commit_return(stream);
}

static void enter_create(struct hrr_writer *writer, struct hrr_stream *stream)
{
    static const char data[SAMPLE_PAYLOAD_SIZE] = "bytes that a program uploaded";
    struct hrr_encoder *encoder = hrr_stream_begin_entry(stream, SAMPLE_CREATE, 1, false);
    struct hrr_payload payload;

    hrr_put_absent(encoder);
    hrr_put_struct(encoder);
    hrr_put_signed(encoder, -300);
    hrr_put_enum(encoder, 5);
    hrr_put_struct(encoder);
    hrr_put_signed(encoder, 2);
    hrr_put_enum(encoder, 9);
    hrr_put_end(encoder);
    hrr_put_end(encoder);
    hrr_put_list(encoder);
    hrr_put_string(encoder, "text");
    hrr_put_bytes(encoder, "\1\2", 2);
    hrr_put_float(encoder, 1.5);
    hrr_put_null(encoder);
    hrr_put_address(encoder, UINT64_MAX);
    hrr_put_handle(hrr_put_label(encoder, "event"), 3);
    hrr_put_end(encoder);
    hrr_writer_payload(writer, data, sizeof data, &payload);
    hrr_put_payload(hrr_stream_attach(stream, "upload"), &payload);
    hrr_stream_commit_entry(stream);
}

static void leave_create(struct hrr_stream *stream)
{
    struct hrr_encoder *encoder = hrr_stream_begin_return(stream);

    hrr_put_enum(encoder, 0);
    hrr_put_handle(encoder, 4096);
    hrr_put_unsigned(hrr_stream_attach(stream, "size"), 64);
    hrr_stream_commit_return(stream);
}

void sample_record(struct hrr_writer *writer)
{
    uint32_t threads[2] = {0};
    struct hrr_stream *first = hrr_stream_open(writer, &threads[0]);
    struct hrr_stream *second = hrr_stream_open(writer, &threads[1]);
    struct hrr_encoder fields = {0};

    if (!first || !second)
        return;
    hrr_put_unsigned(hrr_put_key(&fields, "id"), 1);
    hrr_put_string(hrr_put_key(&fields, "name"), "saxpy");
    hrr_writer_note(writer, "kernel", &fields);
    sample_query(second, 10, true);
    enter_create(writer, second);
    sample_query(first, 11, false);
    leave_create(second);
    sample_query(second, 12, true);
    hrr_stream_close(second);
    hrr_writer_unreplayable(writer, "create", "a \"reason\"");
    sample_query(first, 13, false);
    enter_create(writer, first);
}

void sample_write(const char *path)
{
    struct hrr_writer_options options = sample_options(path);
    struct hrr_writer *writer = sample_open(&options);

    if (!writer)
        abort();
    sample_record(writer);
    hrr_writer_close(writer);
}

struct sample_path sample_file(const char *path, const char *name)
{
    struct sample_path file;
    glob_t parts;

    snprintf(file.text, sizeof file.text, "%s/process-*", path);
    if (glob(file.text, 0, NULL, &parts) != 0)
        abort();
    snprintf(file.text, sizeof file.text, "%s/%s", parts.gl_pathv[0], name);
    globfree(&parts);
    return file;
}

void sample_describe_value(const struct hrr_value *value, struct hrr_buffer *text)
{
    if (value->name)
        hrr_buffer_printf(text, "%s=", value->name);
    if (value->label)
        hrr_buffer_printf(text, "%s:", value->label);
    if (value->kind == HRR_VALUE_LIST || value->kind == HRR_VALUE_RECORD) {
        hrr_buffer_append_text(text, value->kind == HRR_VALUE_LIST ? "[" : "{");
        for (size_t i = 0; i < value->list.count; i++) {
            hrr_buffer_append_text(text, i > 0 ? " " : "");
            sample_describe_value(&value->list.items[i], text);
        }
        hrr_buffer_append_text(text, value->kind == HRR_VALUE_LIST ? "]" : "}");
    } else if (value->kind == HRR_VALUE_TEXT || value->kind == HRR_VALUE_BYTES) {
        hrr_buffer_append(text, value->bytes.data, value->bytes.size);
    } else if (value->kind == HRR_VALUE_PAYLOAD) {
        hrr_buffer_printf(text, "<%" PRIu64 " bytes>", value->payload.size);
    } else if (value->kind == HRR_VALUE_FLOAT) {
        hrr_buffer_printf(text, "%g", value->real);
    } else if (value->kind == HRR_VALUE_ABSENT || value->kind == HRR_VALUE_NULL) {
        hrr_buffer_append_text(text, value->kind == HRR_VALUE_NULL ? "null" : "-");
    } else {
        hrr_buffer_printf(text, "%" PRId64, value->integer);
    }
}

static bool describe_call(const struct hrr_process *process, const struct hrr_call *call,
                          struct hrr_buffer *text, struct hrr_error *error)
{
    const struct hrr_payload *upload = hrr_value_payload(hrr_value_find(&call->before, "upload"));
    const struct hrr_value *values[] = {&call->before, &call->inputs, &call->result, &call->outputs,
                                        &call->after};
    void *data = upload ? hrr_payload_load(process, upload, error) : NULL;

    if (upload && !data)
        return false;
    free(data);
    hrr_buffer_printf(text, "thread %u device %d order %" PRIu64 "-%" PRIu64 " %s", call->thread,
                      call->device, call->entry_order, call->return_order, call->api);
    for (size_t i = 0; i < (call->returned ? 5 : 2); i++) {
        hrr_buffer_append_text(text, " ");
        sample_describe_value(values[i], text);
    }
    hrr_buffer_append_text(text, call->ends_thread ? " last\n" : "\n");
    return true;
}

static bool describe_process(const struct hrr_process *process, struct hrr_buffer *text,
                             struct hrr_error *error)
{
    const struct hrr_process_info *info = hrr_process_info(process);
    struct hrr_reader *reader = hrr_reader_open(process, error);
    const struct hrr_call *call = NULL;
    bool ok = reader != NULL;

    hrr_buffer_printf(text, "%s%s\n", info->complete ? "complete" : "incomplete",
                      info->stop_reason ? ", stopped" : "");
    sample_describe_value(&info->notes, text);
    hrr_buffer_append_text(text, "\n");
    while (ok && (ok = hrr_reader_next(reader, &call, error)) && call) {
        /* Through a copy, which must not depend on the reader's memory. */
        struct hrr_call *kept = hrr_reader_keep(reader, error);

        ok = kept && describe_call(process, kept, text, error);
        free(kept);
    }
    hrr_reader_close(reader);
    return ok;
}

bool sample_describe(const char *path, unsigned flags, struct hrr_buffer *text,
                     struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_archive_open(path, flags, error);
    bool ok = archive != NULL;

    for (size_t i = 0; ok && i < hrr_archive_info(archive)->process_count; i++) {
        struct hrr_process *process = hrr_process_open(archive, i, error);

        ok = process && describe_process(process, text, error);
        hrr_process_close(process);
    }
    hrr_archive_close(archive);
    return ok;
}
