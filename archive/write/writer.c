/* A part's life: its files, its status, and the stop that follows a failure. */
#include "archive/disk.h"
#include "archive/roster.h"
#include "archive/write/folder.h"
#include "archive/write/guard.h"
#include "archive/write/ledger.h"
#include "archive/write/part.h"
#include "common/arithmetic.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool create_files(struct hrr_writer *writer, const char *name)
{
    struct hrr_status_file blank = {0};
    int part;

    hrr_seal(&blank.ending, sizeof blank.ending);
    if (mkdirat(writer->folder.descriptor, name, S_IRWXU) != 0 ||
        !hrr_held_adopt(&writer->part, hrr_disk_open_folder(writer->folder.descriptor, name)))
        return false;
    part = writer->part.descriptor;
    return hrr_held_adopt(&writer->status_file,
                          hrr_disk_open(part, HRR_FILE_STATUS, O_RDWR | O_CREAT | O_EXCL)) &&
           (hrr_disk_lock(writer->status_file.descriptor, false) || hrr_disk_lacks_locks(errno)) &&
           hrr_disk_write(writer->status_file.descriptor, &blank, HRR_STATUS_FILE_SIZE, 0) &&
           hrr_held_adopt(&writer->notes_file, hrr_journal_create(&writer->notes, part, writer->id,
                                                                  HRR_FILE_NOTES, true)) &&
           hrr_held_adopt(
               &writer->payloads_file,
               hrr_journal_create(&writer->payloads, part, writer->id, HRR_FILE_PAYLOADS, true));
}

static void enrol(struct hrr_writer *writer, const char *name)
{
    struct hrr_error error;
    int ledger = hrr_ledger_open(writer->folder.descriptor, &error);
    bool ok = ledger >= 0 && (hrr_roster_add(writer->folder.descriptor, name, writer->file_limit) ||
                              hrr_part_fail_write(&error));

    if (ledger >= 0)
        hrr_ledger_close(ledger);
    if (!ok)
        hrr_writer_stop(writer, error.message);
}

/* The part gets its name last, so that a reader never finds half of one. read/part.c parses it. */
static bool create_part(struct hrr_writer *writer, struct hrr_error *error)
{
    int folder = writer->folder.descriptor;
    char unfinished[32], name[64];

    snprintf(unfinished, sizeof unfinished, HRR_UNFINISHED_PREFIX "%016" PRIx64, writer->id);
    snprintf(name, sizeof name, HRR_PART_PREFIX "%020" PRIu64 "-%" PRIu32 "-%08" PRIx32,
             writer->status.start_ns, writer->status.pid, (uint32_t)writer->id);
    if ((create_files(writer, unfinished) || hrr_part_fail_write(error)) &&
        hrr_part_store_status(writer, 0, error) &&
        (renameat(folder, unfinished, folder, name) == 0 || hrr_part_fail_write(error))) {
        enrol(writer, name);
        return true;
    }
    hrr_folder_remove_part(folder, unfinished);
    return false;
}

static void free_writer(struct hrr_writer *writer)
{
    hrr_part_free_streams(writer);
    hrr_journal_free(&writer->notes);
    hrr_journal_free(&writer->payloads);
    hrr_writer_abandon(writer);
    hrr_map_free(&writer->type_numbers);
    hrr_string_map_free(&writer->unreplayable);
    hrr_shelf_free(&writer->shelf);
    free(writer->lane_marks);
    free((void *)writer->api_numbers);
    free(writer);
}

static bool start_writer(struct hrr_writer *writer, struct hrr_error *error)
{
    struct hrr_error refusal;
    int folder;

    writer->clock.is_told = writer->options.is_told_time;
    if (!writer->clock.is_told)
        hrr_clock_start(&writer->clock);
    writer->status = (struct hrr_status){
        .magic = HRR_MAGIC_STATUS,
        .id = writer->id,
        .run = writer->options.run,
        .start_ns = hrr_clock_read_ns(CLOCK_REALTIME),
        .pid = (uint32_t)getpid(),
    };
    writer->api_numbers = calloc(writer->options.function_count + 1, sizeof *writer->api_numbers);
    if (!writer->api_numbers)
        return hrr_fail_memory(error);
    folder = hrr_folder_open(writer->options.path, error);
    if (folder < 0)
        return false;
    if (!hrr_held_adopt(&writer->folder, folder))
        return hrr_part_fail_write(error);
    /*
     * With no room to spare, a part is still made if it safely can be: the first record then stops
     * it, and the archive shows that a process is missing calls.
     */
    if (!hrr_part_claim_space(writer, HRR_PAGE, HRR_STATUS_FILE_SIZE, &refusal) &&
        writer->file_limit < HRR_PAGE)
        return hrr_fail(error, refusal.code, "%s", refusal.message);
    return create_part(writer, error);
}

struct hrr_writer *hrr_writer_open(const struct hrr_writer_options *options,
                                   struct hrr_error *error)
{
    struct hrr_guard guard = hrr_guard_enter();
    struct hrr_writer *writer = aligned_alloc(HRR_CACHE_LINE, sizeof *writer);

    if (writer) {
        *writer = (struct hrr_writer){
            .options = *options,
            .id = hrr_unique_id(),
            .folder.descriptor = -1,
            .part.descriptor = -1,
            .status_file.descriptor = -1,
            .notes_file.descriptor = -1,
            .payloads_file.descriptor = -1,
            .status_lock = PTHREAD_MUTEX_INITIALIZER,
            .space_lock = PTHREAD_MUTEX_INITIALIZER,
            .notes_lock = PTHREAD_MUTEX_INITIALIZER,
            .payloads_lock = PTHREAD_MUTEX_INITIALIZER,
            .lanes_lock = PTHREAD_MUTEX_INITIALIZER,
        };
        if (!start_writer(writer, error)) {
            free_writer(writer);
            writer = NULL;
        }
    } else {
        hrr_fail_memory(error);
    }
    hrr_guard_leave(guard);
    return writer;
}

void hrr_writer_finish(struct hrr_writer *writer)
{
    struct hrr_guard guard = hrr_guard_enter();
    struct hrr_error error;

    pthread_mutex_lock(&writer->status_lock);
    /* A thread that is stopping the writer may not have stored its reason yet. */
    if (!hrr_writer_stopped(writer) || (writer->status.flags & HRR_STATUS_STOPPED))
        writer->status.flags |= HRR_STATUS_FINISHED;
    pthread_mutex_unlock(&writer->status_lock);
    if (!hrr_part_store_status(writer, 0, &error))
        hrr_writer_stop(writer, error.message);
    hrr_guard_leave(guard);
}

uint64_t hrr_writer_id(const struct hrr_writer *writer)
{
    return writer->id;
}

void hrr_writer_tell_time(struct hrr_writer *writer, uint64_t ns)
{
    if (writer->clock.is_told)
        writer->clock.told_ns = ns;
}

void hrr_writer_close(struct hrr_writer *writer)
{
    if (writer)
        hrr_writer_finish(writer);
    hrr_writer_free(writer);
}

void hrr_writer_free(struct hrr_writer *writer)
{
    struct hrr_guard guard;

    if (!writer)
        return;
    guard = hrr_guard_enter();
    /* Space that stays reserved harms nothing. */
    if (hrr_held_check(&writer->part, NULL))
        (void)hrr_disk_trim_lanes(writer->part.descriptor, writer->lane_count);
    free_writer(writer);
    hrr_guard_leave(guard);
}

void hrr_writer_abandon(struct hrr_writer *writer)
{
    struct hrr_guard guard = hrr_guard_enter();

    hrr_held_close(&writer->payloads_file);
    hrr_held_close(&writer->notes_file);
    hrr_held_close(&writer->status_file);
    hrr_held_close(&writer->part);
    hrr_held_close(&writer->folder);
    hrr_guard_leave(guard);
}
