/* Counts an archive's calls with the installed reader. Usage: count_calls ARCHIVE */
#include <hrr/archive.h>
#include <inttypes.h>
#include <stdio.h>

static bool count_calls(const struct hrr_archive *archive, size_t index, struct hrr_error *error)
{
    struct hrr_process *process = hrr_process_open(archive, index, error);
    struct hrr_reader *reader = process ? hrr_reader_open(process, error) : NULL;
    const struct hrr_call *call;
    uint64_t calls = 0, uploads = 0;
    bool ok = reader != NULL;

    while (ok && (ok = hrr_reader_next(reader, &call, error)) && call) {
        calls++;
        uploads += hrr_value_find(&call->before, "upload") != NULL;
    }
    if (ok)
        printf("%" PRIu64 " calls, %" PRIu64 " with uploads\n", calls, uploads);
    hrr_reader_close(reader);
    hrr_process_close(process);
    return ok;
}

int main(int argc, char **argv)
{
    struct hrr_error error = {.message = "name one archive"};
    struct hrr_archive *archive = argc == 2 ? hrr_archive_open(argv[1], 0, &error) : NULL;
    bool ok = archive != NULL;

    for (size_t i = 0; ok && i < hrr_archive_info(archive)->process_count; i++)
        ok = count_calls(archive, i, &error);
    if (!ok)
        fprintf(stderr, "count_calls: %s\n", error.message);
    hrr_archive_close(archive);
    return !ok;
}
