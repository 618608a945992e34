#include "runtime/window/ranges.h"

#include "archive/writer.h"
#include "common/array.h"
#include "common/interpose.h"
#include "generated/hrr_api.h"
#include "model/ranges.h"
#include "runtime/lock.h"
#include "runtime/session.h"
#include "runtime/thread.h"
#include "runtime/window/triggers.h"

#include <stdlib.h>

HRR_INTERPOSED int roctxRangePushA(const char *name);
HRR_INTERPOSED int roctxRangePop(void);
HRR_INTERPOSED uint64_t roctxRangeStartA(const char *name);
HRR_INTERPOSED void roctxRangeStop(uint64_t id);
HRR_INTERPOSED void roctxMarkA(const char *name);

enum {
    LONGEST_NAME = 1024,
    MOST_ATTACHED = 32, /* of each list, since a program may never end its ranges */
};

struct label {
    struct label *older;
    uint64_t serial;
    uint64_t id; /* that roctxRangeStartA returned */
    char name[];
};

enum function {
    PUSH,
    POP,
    START,
    STOP,
    MARK
};

static struct {
    const char *name;
    void *own;
    void *_Atomic real;
} functions[] = {
    [PUSH] = {"roctxRangePushA", .own = (void *)roctxRangePushA},
    [POP] = {"roctxRangePop", .own = (void *)roctxRangePop},
    [START] = {"roctxRangeStartA", .own = (void *)roctxRangeStartA},
    [STOP] = {"roctxRangeStop", .own = (void *)roctxRangeStop},
    [MARK] = {"roctxMarkA", .own = (void *)roctxMarkA},
};

atomic_bool hrr_ranges_are_used;

static HRR_THREAD_LOCAL struct label *pushed, *marks;
static struct hrr_lock lock = HRR_LOCK_INIT;
static struct label *started; /* these belong to the whole process */
static _Atomic uint64_t last_serial;
static atomic_bool has_note;

/* NULL if the program has no such library, and only ours answers. */
static void *find_real(enum function function)
{
    static const char *const libraries[] = {"libroctx64.so.4", "librocprofiler-sdk-roctx.so.1",
                                            "librocprofiler-sdk-roctx.so.0"};
    static atomic_bool is_missing[HRR_COUNT(functions)];

    if (functions[function].real || is_missing[function])
        return functions[function].real;
    for (size_t i = 0; !functions[function].real && i < HRR_COUNT(libraries); i++) {
        void *_Atomic cache = NULL;

        /* A lookup in a library goes through hrr_ranges_redirect() by itself. */
        if (hrr_next_definition(&cache, functions[function].name, libraries[i]))
            hrr_ranges_redirect(functions[function].name, cache);
    }
    is_missing[function] = !functions[function].real;
    return functions[function].real;
}

#define REAL(function, name) ((__typeof__(&(name)))find_real(function))

void *hrr_ranges_redirect(const char *name, void *address)
{
    for (size_t i = 0; name[0] == 'r' && i < HRR_COUNT(functions); i++) {
        if (strcmp(name, functions[i].name) == 0 && address != functions[i].own) {
            functions[i].real = address;
            return functions[i].own;
        }
    }
    return address;
}

static void add_label(struct label **list, const char *name, uint64_t id)
{
    size_t length = name ? strnlen(name, LONGEST_NAME) : 0;
    struct label *label = calloc(1, sizeof *label + length + 1);

    if (!label)
        return;
    if (length)
        memcpy(label->name, name, length);
    label->older = *list;
    label->serial = ++last_serial;
    label->id = id;
    *list = label;
    hrr_ranges_are_used = true;
    if (list != &marks)
        hrr_triggers_follow_range(label->name, true);
}

static void end_range(struct label **link)
{
    struct label *range = *link;

    if (!range)
        return;
    hrr_triggers_follow_range(range->name, false);
    *link = range->older;
    free(range);
}

/* Frees all but the newest `kept`. */
static void drop_marks(size_t kept)
{
    struct label **link = &marks;

    while (*link && kept-- > 0)
        link = &(*link)->older;
    for (struct label *mark; (mark = *link); free(mark))
        *link = mark->older;
}

int roctxRangePushA(const char *name)
{
    add_label(&pushed, name, 0);
    return REAL(PUSH, roctxRangePushA) ? REAL(PUSH, roctxRangePushA)(name) : 0;
}

int roctxRangePop(void)
{
    end_range(&pushed);
    return REAL(POP, roctxRangePop) ? REAL(POP, roctxRangePop)() : 0;
}

uint64_t roctxRangeStartA(const char *name)
{
    uint64_t id =
        REAL(START, roctxRangeStartA) ? REAL(START, roctxRangeStartA)(name) : ++last_serial;

    hrr_lock(&lock);
    add_label(&started, name, id);
    hrr_unlock(&lock);
    return id;
}

void roctxRangeStop(uint64_t id)
{
    struct label **link = &started;

    hrr_lock(&lock);
    while (*link && (*link)->id != id)
        link = &(*link)->older;
    end_range(link);
    hrr_unlock(&lock);
    if (REAL(STOP, roctxRangeStop))
        REAL(STOP, roctxRangeStop)(id);
}

void roctxMarkA(const char *name)
{
    add_label(&marks, name, 0);
    drop_marks(MOST_ATTACHED);
    if (REAL(MARK, roctxMarkA))
        REAL(MARK, roctxMarkA)(name);
}

/* The oldest comes first. */
static void attach(struct hrr_capture_call *call, const char *kind, const struct label *label,
                   size_t room)
{
    if (!label || room == 0)
        return;
    attach(call, kind, label->older, room - 1);

    struct hrr_encoder *record = hrr_capture_attach(call, kind);
    hrr_put_record(record);
    hrr_put_string(hrr_put_key(record, "name"), label->name);
    hrr_put_unsigned(hrr_put_key(record, "id"), label->serial);
    hrr_put_end(record);
}

void hrr_ranges_attach(struct hrr_capture_call *call)
{
    unsigned effect = call->function->effect;

    if (effect != HRR_EFFECT_LAUNCH && effect != HRR_EFFECT_LAUNCH_GRAPH &&
        effect != HRR_EFFECT_COPY && effect != HRR_EFFECT_FILL)
        return;
    if (!has_note && !atomic_exchange(&has_note, true))
        hrr_writer_note(hrr_capture_writer(), HRR_RANGE, &(struct hrr_encoder){0});
    hrr_lock(&lock);
    attach(call, HRR_RANGE, started, MOST_ATTACHED);
    hrr_unlock(&lock);
    attach(call, HRR_RANGE, pushed, MOST_ATTACHED);
    attach(call, HRR_MARK, marks, MOST_ATTACHED);
    drop_marks(0);
}

void hrr_ranges_after_fork(void)
{
    hrr_lock_reset(&lock);
    has_note = false;
}
