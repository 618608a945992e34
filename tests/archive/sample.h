/* A small API, a small archive of it, and a summary of all that a reader finds in an archive. */
#pragma once

#include "archive/writer.h"
#include "common/buffer.h"

enum sample_function {
    SAMPLE_QUERY,  /* status query(int *value) */
    SAMPLE_CREATE, /* status create(stream *made, struct shape *shape, void *anything) */
    SAMPLE_FUNCTION_COUNT,
};

enum {
    SAMPLE_RUN = 7,
    SAMPLE_PAYLOAD_SIZE = 40,
    SAMPLE_CALLS = 6,
};

struct sample_path {
    char text[512];
};

/* For cmocka: a fresh working folder around each test. */
#define SAMPLE_TEST(test)                                                                          \
    cmocka_unit_test_setup_teardown(test, sample_enter_folder, sample_leave_folder)
int sample_enter_folder(void **state);
int sample_leave_folder(void **state);
void sample_remove(const char *path);

struct hrr_writer_options sample_options(const char *path);

/* Creates the archive, or joins it. NULL on failure. */
struct hrr_writer *sample_open(const struct hrr_writer_options *options);

void sample_query(struct hrr_stream *stream, uint64_t value, bool local);

/* Two threads, a note, a payload, attachments, and a last call that never returns. */
void sample_record(struct hrr_writer *writer);
void sample_write(const char *path);

/* A file of the first process, or of the archive itself for "../NAME". */
struct sample_path sample_file(const char *path, const char *name);

/*
 * Appends a line for each process, note and call, without times, and verifies each payload. On
 * failure `text` holds what came before.
 */
bool sample_describe(const char *path, unsigned flags, struct hrr_buffer *text,
                     struct hrr_error *error);
void sample_describe_value(const struct hrr_value *value, struct hrr_buffer *text);
