/* The files of an archive, for the writer and the reader. docs/format.md specifies them. */
#pragma once

#include "common/error.h"

#include <assert.h>
#include <hrr/archive.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are read and written in place");

/* Beyond these, reading fails with HRR_ERROR_LIMIT. */
#define HRR_LIMIT_RECORD_SIZE (64U << 20)  /* bytes in one entry, return or note */
#define HRR_LIMIT_NOTES_SIZE (128U << 20)  /* bytes in all of a process's notes */
#define HRR_LIMIT_READER_MEMORY (1U << 30) /* bytes in the next call of every thread */
#define HRR_LIMIT_VALUES (4U << 20)        /* values in one call */
#define HRR_LIMIT_NOTE_VALUES (32U << 20)  /* values in all of a process's notes */
#define HRR_LIMIT_DEPTH 32U                /* lists and records inside one another */
#define HRR_LIMIT_FIELDS 1024U             /* of one struct or function */
#define HRR_LIMIT_NAME 1024U               /* bytes in a name of the schema */
#define HRR_LIMIT_THREADS (1U << 24)       /* of one process, over its life */
#define HRR_LIMIT_LIVE_THREADS (1U << 16)  /* of one process, at one time */
#define HRR_LIMIT_REPEAT_SIZE 512U         /* bytes in the values of a call that a lane remembers */
#define HRR_LIMIT_PROCESSES (1U << 16)
#define HRR_LIMIT_UNPACKED_SIZE (UINT64_C(1) << 44) /* bytes in all the files of a pack */

#define HRR_FILE_FORMAT "format"
#define HRR_FILE_LEDGER "ledger"
#define HRR_FILE_ROSTER "roster"
#define HRR_FILE_MANIFEST "manifest.json"
#define HRR_PART_PREFIX "process-"
#define HRR_FILE_STATUS "status"
#define HRR_FILE_NOTES "notes"
#define HRR_FILE_PAYLOADS "payloads"
#define HRR_LANE_PREFIX "calls-"

#define HRR_MAGIC_FOLDER "HRRFOLD\n"
#define HRR_MAGIC_PACK "HRRPACK\n"
#define HRR_MAGIC_STATUS "HRRSTAT\n"
#define HRR_MAGIC_JOURNAL "HRRJRNL\n"

enum {
    HRR_MAGIC_SIZE = 8,
    HRR_CHECK_SIZE = 4,
    HRR_PACK_BLOCK_SIZE = 256 * 1024,
};

/* The file "format", and the start of a pack. */
struct hrr_format_header {
    char magic[HRR_MAGIC_SIZE];
    uint32_t version;
    uint8_t job[16]; /* a hash, or zeros */
    uint32_t check;
};

enum hrr_status_flag {
    HRR_STATUS_FINISHED = 1 << 0, /* the process ran its exit handlers */
    HRR_STATUS_STOPPED = 1 << 1,  /* calls are missing, and `stop_reason` says why */
    HRR_STATUS_CUT = 1 << 2,      /* committed bytes were lost, so references may dangle */
};

/* The start of the file "status". It is rewritten in place, which a full disk allows. */
struct hrr_status {
    char magic[HRR_MAGIC_SIZE];
    uint64_t id;
    uint64_t run;
    uint64_t start_ns;
    uint64_t clock_ticks; /* this many ticks took `clock_ns` */
    uint64_t clock_ns;
    uint32_t pid;
    uint32_t flags;
    uint32_t lane_count;
    char stop_reason[448];
    uint32_t check;
};

/* Follows the status. It has its own check, since another process writes it. */
struct hrr_status_ending {
    uint32_t ending;
    uint32_t code;
    uint32_t check;
};

struct hrr_status_file {
    struct hrr_status status;
    struct hrr_status_ending ending;
};

enum {
    HRR_STATUS_FILE_SIZE = sizeof(struct hrr_status) + sizeof(struct hrr_status_ending)
};

/* A journal is a file that only grows. One aligned store to `commit` publishes what was added. */
struct hrr_journal_header {
    char magic[HRR_MAGIC_SIZE];
    uint64_t commit;
};

/* The end of a pack. */
struct hrr_pack_trailer {
    uint64_t index_size;
    uint32_t index_check;
    uint32_t check;
};

static_assert(sizeof(struct hrr_format_header) == 32, "part of the format");
static_assert(sizeof(struct hrr_status) == 512, "part of the format");

enum hrr_record_kind {
    /* In a lane. */
    HRR_RECORD_ENTRY = 1,
    HRR_RECORD_LOCAL_ENTRY = 2,
    HRR_RECORD_RETURN = 3,
    HRR_RECORD_ATTACHMENTS = 4,
    HRR_RECORD_THREAD = 5,
    HRR_RECORD_THREAD_END = 6,
    HRR_RECORD_DEVICE = 7,
    HRR_RECORD_GENERATION = 8,
    HRR_RECORD_REMEMBERED_RETURN = 9,
    HRR_RECORD_SHORT_ENTRY = 0x80,
    HRR_RECORD_SHORT_RETURN = 0xc0,
    /* In the notes. */
    HRR_RECORD_TYPE = 16,
    HRR_RECORD_FUNCTION = 17,
    HRR_RECORD_NOTE = 18,
};

/*
 * A short record repeats a call that its lane remembers. It has no size, and is one u32: from the
 * low bit up a step of the order, the kind, an entry's slot, and a step of the ticks.
 */
enum {
    HRR_SHORT_SIZE = 4,
    HRR_SHORT_ORDER_MASK = 0x3f,
    HRR_SHORT_KIND_MASK = 0xc0,
    HRR_SHORT_SLOT_SHIFT = 8,
    HRR_REPEAT_SLOT_BITS = 11,
    HRR_REPEAT_SLOTS = 1 << HRR_REPEAT_SLOT_BITS,
    HRR_SHORT_ENTRY_TICKS_SHIFT = HRR_SHORT_SLOT_SHIFT + HRR_REPEAT_SLOT_BITS,
    HRR_SHORT_RETURN_TICKS_SHIFT = 8,
};

static inline bool hrr_record_is_short(uint8_t first_byte)
{
    return first_byte >= HRR_RECORD_SHORT_ENTRY;
}

/* Each step can be undone, so no two words have the same check, and no two seeds either. */
static inline uint32_t hrr_short_check(uint32_t word, uint32_t seed)
{
    uint32_t product = (word ^ seed) * 0x9e3779b1U;

    return product ^ product >> 15;
}

/* What the lane of a generation's checkpoint starts with. Its other lanes have the next number. */
static inline uint64_t hrr_checkpoint_mark(uint64_t generation)
{
    return 2 * generation;
}

enum hrr_type_kind {
    HRR_TYPE_ENUM = 1,
    HRR_TYPE_HANDLE = 2,
    HRR_TYPE_STRUCT = 3,
};

#define HRR_JOURNAL_MAX ((UINT64_C(1) << 48) - 1)

/* The commit word of a journal that holds `size` bytes after its header. */
static inline uint64_t hrr_commit_word(uint64_t size)
{
    return size << 16 | (uint16_t) ~(size ^ size >> 16 ^ size >> 32);
}

/* The low half of XXH3-64. Each record's check seeds the next, so none can go missing. */
uint32_t hrr_check(const void *data, size_t size, uint32_t seed);

/* The seed of a journal's first record, which ties the file to its name and its process. */
uint32_t hrr_journal_seed(uint64_t process_id, const char *name);

/* For the structs above, which end in a check of all that is before it. */
void hrr_seal(void *block, size_t size);
bool hrr_is_sealed(const void *block, size_t size);

struct hrr_lane_name {
    char text[24];
};

struct hrr_lane_name hrr_lane_name(uint32_t lane);

/* Checks the first `size` bytes of the file `path`, which should start with `magic`. */
bool hrr_format_header_check(const struct hrr_format_header *header, size_t size, const char *magic,
                             const char *path, struct hrr_error *error);

bool hrr_status_is_intact(const struct hrr_status *status);

/* Marks calls as missing, unless an earlier reason stands. The caller seals it. */
void hrr_status_set_stopped(struct hrr_status *status, const char *reason);
