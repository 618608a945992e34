/*
 * Reads hrr archives, as folders or packed. Link with -lhrr_archive.
 *
 * An archive holds processes, and a process holds notes, calls and payloads. Nothing in a file is
 * trusted, and all text in it may hold any bytes: escape it for where it is shown.
 *
 * Close readers before their process, and processes before their archive; each close takes NULL.
 * An archive or process may be used from many threads at once, and a reader from one at a time.
 *
 * Later releases keep all of this, and may add functions, enumerators, flags, and members at the
 * end of hrr_archive_info, hrr_process_info and hrr_call. So use those three only through the
 * library's pointers. The other structs never change.
 */
#pragma once

#include <hrr/error.h>
#include <hrr/value.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The format that this release writes. It reads that one and every earlier one. */
#define HRR_FORMAT_VERSION 2

struct hrr_archive;
struct hrr_process;
struct hrr_reader;

/* Archives. */

enum hrr_open_flag {
    /* Opens what is intact of a damaged archive, where the default is to fail. */
    HRR_OPEN_SALVAGE = 1 << 0,
};

/* A flag that this release does not know fails with HRR_ERROR_UNSUPPORTED. */
struct hrr_archive *hrr_archive_open(const char *path, unsigned flags, struct hrr_error *error);
void hrr_archive_close(struct hrr_archive *archive);

struct hrr_archive_info {
    uint32_t format_version;
    bool packed;
    size_t process_count;
    uint64_t packed_bytes; /* 0 for a folder */
    const char *damage;    /* what HRR_OPEN_SALVAGE overlooked, or NULL */
};

const struct hrr_archive_info *hrr_archive_info(const struct hrr_archive *archive);

/* Processes, which count from 0 in the order in which their recordings began. */

struct hrr_process *hrr_process_open(const struct hrr_archive *archive, size_t index,
                                     struct hrr_error *error);
void hrr_process_close(struct hrr_process *process);

enum hrr_ending {
    HRR_ENDING_UNKNOWN,   /* hrr-record was not its parent, or did not outlive it */
    HRR_ENDING_EXITED,    /* `ending_code` is its exit status */
    HRR_ENDING_SIGNALLED, /* `ending_code` is the signal */
};

struct hrr_process_info {
    uint32_t pid;
    uint64_t start_ns; /* when its recording began, since 1970 */
    bool complete;     /* it ran its exit handlers, and no call is known to be missing */
    bool live;         /* it is still being recorded */
    /* Why calls that the process made are missing, such as a full disk; else NULL. */
    const char *stop_reason;
    /* What HRR_OPEN_SALVAGE overlooked, or NULL. Damage among the calls is found by reading them.
     */
    const char *damage;
    enum hrr_ending ending;
    int ending_code;
    uint32_t api_count; /* every call's `api_index` is below this */
    const char *const *api_names;
    /* A record with an item for each note, in the order written. Names repeat. */
    struct hrr_value notes;
    uint64_t call_bytes;
    uint64_t note_bytes;
    uint64_t payload_bytes;
};

const struct hrr_process_info *hrr_process_info(const struct hrr_process *process);

/* The first note called `name` whose "id" is `id`, or NULL. Takes logarithmic time. */
const struct hrr_value *hrr_process_note(const struct hrr_process *process, const char *name,
                                         uint64_t id);

/* Calls, of all threads, in the order of their entries. Memory does not grow with their number. */

struct hrr_reader *hrr_reader_open(const struct hrr_process *process, struct hrr_error *error);
void hrr_reader_close(struct hrr_reader *reader);

/*
 * Sets `*call` to the next call, which lasts until the next read, or to NULL at the end. Damage
 * fails with the file and offset; reading on then gives what is intact of other threads.
 */
bool hrr_reader_next(struct hrr_reader *reader, const struct hrr_call **call,
                     struct hrr_error *error);

/* The same in two steps. A skimmed call's values are ABSENT until it is decoded. */
bool hrr_reader_skim(struct hrr_reader *reader, const struct hrr_call **call,
                     struct hrr_error *error);
bool hrr_reader_decode(struct hrr_reader *reader, struct hrr_error *error);

/* Copies the last call read into one block for free(). It needs the process to stay open. */
struct hrr_call *hrr_reader_keep(const struct hrr_reader *reader, struct hrr_error *error);

/* Payloads. Each is verified against its hash. */

/* Fills `buffer` with `payload->size` bytes. */
bool hrr_payload_read(const struct hrr_process *process, const struct hrr_payload *payload,
                      void *buffer, struct hrr_error *error);

/* Returns the bytes in a block for free(). */
void *hrr_payload_load(const struct hrr_process *process, const struct hrr_payload *payload,
                       struct hrr_error *error);

/*
 * Hands the bytes to `sink` in order, in pieces of HRR_PAYLOAD_PIECE but for the last. They are
 * known to be right only once this returns true. A sink that returns false fills in `error`,
 * which is the caller's own and so may be NULL.
 */
#define HRR_PAYLOAD_PIECE (1U << 20)
typedef bool hrr_payload_sink(const void *data, size_t size, uint64_t offset, void *context,
                              struct hrr_error *error);
bool hrr_payload_stream(const struct hrr_process *process, const struct hrr_payload *payload,
                        hrr_payload_sink *sink, void *context, struct hrr_error *error);

/* Whether `data` is what `payload` names. It reads no file. */
bool hrr_payload_matches(const struct hrr_payload *payload, const void *data, size_t size);

/* Values. Each takes NULL or a value of the wrong kind, so lookups chain. */

/* A record's first item called `name`, or NULL. */
const struct hrr_value *hrr_value_find(const struct hrr_value *record, const char *name);

/* The next such item after `previous`, which may be NULL. */
const struct hrr_value *hrr_value_find_next(const struct hrr_value *record, const char *name,
                                            const struct hrr_value *previous);

/* Item `index` of a list or record, or NULL. */
const struct hrr_value *hrr_value_at(const struct hrr_value *container, size_t index);

/* The number of items in a list or record; else 0. */
size_t hrr_value_count(const struct hrr_value *container);

/* The `number` or `integer` of a value that has one, unless it is UNREADABLE; else `otherwise`. */
uint64_t hrr_value_number(const struct hrr_value *value, uint64_t otherwise);

/* The text of a TEXT value; else `otherwise`. */
const char *hrr_value_text(const struct hrr_value *value, const char *otherwise);

/* The payload of a PAYLOAD value, or NULL. */
const struct hrr_payload *hrr_value_payload(const struct hrr_value *value);

/* Whole archives. */

/* Writes `archive` as one compressed file, which must not exist. It verifies no payload. */
bool hrr_archive_pack(const struct hrr_archive *archive, const char *path, struct hrr_error *error);

/* Finishes the cut-off archive in folder `path`, and sets `*changed` if anything needed it. */
bool hrr_archive_repair(const char *path, bool *changed, struct hrr_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
