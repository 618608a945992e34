/* Tells waves that wait from waves that work, by counting how often they read the same value. */
#include "common/arithmetic.h"
#include "common/hash.h"
#include "softgpu/isa/wave.h"

#define LEAST_REPEATS 2048

/* A loop that is known to wait need only look again. Its laps may be long, and surveys many. */
#define KNOWN_REPEATS (2 * LEAST_REPEATS)
#define HEAD_START (LEAST_REPEATS - 16)

/* Waves that outlast so many turns of a poller are taken to wait for it, as on a flag in LDS. */
#define LONG_WAIT_TURNS 512

/* Laps that differ are more likely work than a wait, so only one in so many counts. */
#define UNLIKE_LAPS_IN_REPEAT 16

/* A long lap counts as several repeats, or a large ring would take millions of reads. */
#define READS_IN_REPEAT 32
#define MOST_REPEATS_IN_LAP 32

/* No place is evicted, or a loop with many would keep none. A table that is outdated is emptied. */
#define MOST_MISSES (128 * LEAST_REPEATS)

#define ROW_SIZE sizeof(uint32_t[HRR_ISA_LANES])

static struct hrr_isa_poll *find_place(struct hrr_isa_polls *polls, uint64_t pc,
                                       enum hrr_isa_poll_kind kind)
{
    for (uint32_t i = 0; i < polls->count; i++) {
        if (polls->places[i].pc == pc)
            return &polls->places[i];
    }
    if (polls->count == HRR_ISA_POLLS) {
        if (++polls->misses < MOST_MISSES)
            return NULL;
        polls->count = 0;
        polls->misses = 0;
    }
    polls->places[polls->count] = (struct hrr_isa_poll){.pc = pc, .kind = kind};
    return &polls->places[polls->count++];
}

static uint64_t hash_state(const struct hrr_isa_wave *wave)
{
    const struct hrr_isa_workgroup *workgroup = wave->workgroup;
    struct hrr_hasher hasher;

    hrr_hasher_start(&hasher);
    hrr_hasher_add(&hasher, wave->vgprs, workgroup->vgpr_count * ROW_SIZE);
    hrr_hasher_add(&hasher, &wave->vgprs[HRR_ISA_FIRST_ACCUMULATOR * HRR_ISA_LANES],
                   workgroup->accumulator_count * ROW_SIZE);
    hrr_hasher_add(&hasher, wave->sgprs, sizeof(wave->sgprs));
    hrr_hasher_add(&hasher, &wave->scc, sizeof(wave->scc));
    hrr_hasher_add(&hasher, workgroup->lds, workgroup->lds_size);
    if (wave->scratch)
        hrr_hasher_add(&hasher, wave->scratch, (size_t)workgroup->private_size * wave->size);
    return hrr_hasher_finish(&hasher).low;
}

static void count_repeat(const struct hrr_isa_wave *wave, struct hrr_isa_poll *place)
{
    uint64_t more = hrr_lesser(place->lap_length / READS_IN_REPEAT, MOST_REPEATS_IN_LAP - 1);

    /* The last two laps are compared, so neither is passed over. */
    if (place->recent + more < LEAST_REPEATS - 1)
        place->recent += more;
    place->repeats++;
    place->recent++;
    if (place->recent == LEAST_REPEATS - 1)
        place->state = hash_state(wave);
    else if (place->recent == LEAST_REPEATS)
        place->is_repeated = place->state == hash_state(wave);
}

/* A loop may also read words that change all the time, such as a counter of its own. */
static bool is_longest_wait(const struct hrr_isa_polls *polls, const struct hrr_isa_poll *place)
{
    for (uint32_t i = 0; i < polls->count; i++) {
        if (polls->places[i].repeats > place->repeats + 1)
            return false;
    }
    return place->repeats > 0;
}

static void restart_counts(struct hrr_isa_polls *polls, uint64_t recent)
{
    for (uint32_t i = 0; i < polls->count; i++)
        polls->places[i].recent = polls->places[i].recent ? recent : 0;
}

/* Any of the waves may have work now, so none keeps a head start. */
static void take_news(struct hrr_isa_workgroup *workgroup)
{
    for (uint32_t i = 0; !workgroup->conduct.has_news && i < workgroup->wave_count; i++)
        restart_counts(&workgroup->waves[i]->polls, 0);
    workgroup->conduct.has_news = true;
    workgroup->conduct.contacts.has_news = true;
}

static void end_lap(const struct hrr_isa_wave *wave, struct hrr_isa_poll *place)
{
    if (place->lap != place->last_lap)
        take_news(wave->workgroup);
    if (place->lap == place->last_lap || ++place->unlike_laps % UNLIKE_LAPS_IN_REPEAT == 0)
        count_repeat(wave, place);
    place->last_lap = place->lap;
    place->lap = 0;
    place->lap_length = 0;
}

void hrr_isa_poll_read(struct hrr_isa_wave *wave, uint64_t address, uint64_t value)
{
    struct hrr_isa_poll *place = find_place(&wave->polls, wave->pc, HRR_ISA_POLL_READ);
    struct hrr_isa_poll fresh = {.pc = wave->pc, .anchor = address, .value = value};

    if (!place) {
        take_news(wave->workgroup);
    } else if (address == place->anchor && value == place->value) {
        end_lap(wave, place);
    } else if (address == place->anchor) {
        wave->workgroup->conduct.contacts.has_ended_wait |= is_longest_wait(&wave->polls, place);
        *place = fresh;
        take_news(wave->workgroup);
    } else if (place->lap_length++ < place->lap_limit) {
        place->lap += value;
    } else {
        fresh.lap_limit = 2 * place->lap_limit + 1;
        *place = fresh;
        take_news(wave->workgroup);
    }
}

void hrr_isa_poll_after_turn(struct hrr_isa_wave *wave)
{
    struct hrr_isa_poll *place = NULL;

    wave->polls.turns++;
    if (wave->state == HRR_ISA_AT_BARRIER)
        place = find_place(&wave->polls, wave->pc, HRR_ISA_POLL_BARRIER);
    else if (wave->state == HRR_ISA_AT_GLOBAL_BARRIER)
        place = find_place(&wave->polls, wave->pc, HRR_ISA_POLL_GLOBAL_BARRIER);
    if (place)
        count_repeat(wave, place);
}

/* A place that is seldom passed would not be looked at again within a head start. */
static bool is_known_to_wait(const struct hrr_isa_polls *polls)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;

    for (uint32_t i = 0; i < polls->count; i++) {
        if (polls->places[i].recent > 0) {
            least = hrr_lesser(least, polls->places[i].repeats);
            most = hrr_greater(most, polls->places[i].repeats);
        }
    }
    return least >= KNOWN_REPEATS && least >= most / 2;
}

void hrr_isa_workgroup_watch(struct hrr_isa_workgroup *workgroup)
{
    for (uint32_t i = 0; i < workgroup->wave_count; i++) {
        struct hrr_isa_polls *polls = &workgroup->waves[i]->polls;

        if (!workgroup->conduct.is_watched)
            *polls = (struct hrr_isa_polls){0};
        restart_counts(polls,
                       !workgroup->conduct.has_news && is_known_to_wait(polls) ? HEAD_START : 0);
        polls->turns = 0;
    }
    workgroup->conduct.is_watched = true;
    workgroup->conduct.has_changed = false;
    workgroup->conduct.has_news = false;
}

static const struct hrr_isa_poll *repeated_place(const struct hrr_isa_wave *wave,
                                                 enum hrr_isa_poll_kind kind)
{
    for (uint32_t i = 0; i < wave->polls.count; i++) {
        const struct hrr_isa_poll *place = &wave->polls.places[i];

        if (place->kind == kind && place->recent >= LEAST_REPEATS)
            return place;
    }
    return NULL;
}

static bool is_at_global_barrier(const struct hrr_isa_wave *wave)
{
    return wave->state == HRR_ISA_AT_GLOBAL_BARRIER &&
           wave->workgroup->dispatch->global_barrier->state >> 32 == wave->barrier_generation;
}

static bool has_long_poller(const struct hrr_isa_workgroup *workgroup)
{
    for (uint32_t i = 0; i < workgroup->wave_count; i++) {
        const struct hrr_isa_wave *wave = workgroup->waves[i];

        if (wave->state != HRR_ISA_ENDED && !wave->awaits_runtime &&
            wave->polls.turns >= LONG_WAIT_TURNS && repeated_place(wave, HRR_ISA_POLL_READ))
            return true;
    }
    return false;
}

struct hrr_isa_waiting hrr_isa_workgroup_waiting(const struct hrr_isa_workgroup *workgroup)
{
    struct hrr_isa_waiting waiting = {.is_blocked = true,
                                      .is_repeated = !workgroup->conduct.has_changed};

    for (uint32_t i = 0; i < workgroup->wave_count; i++) {
        const struct hrr_isa_wave *wave = workgroup->waves[i];
        const struct hrr_isa_poll *read = repeated_place(wave, HRR_ISA_POLL_READ);
        const struct hrr_isa_poll *global = repeated_place(wave, HRR_ISA_POLL_GLOBAL_BARRIER);
        const struct hrr_isa_poll *local = repeated_place(wave, HRR_ISA_POLL_BARRIER);
        const struct hrr_isa_poll *place = read ? read : global ? global : local;
        bool is_parked = wave->state == HRR_ISA_AT_BARRIER || is_at_global_barrier(wave);

        if (wave->state == HRR_ISA_ENDED)
            continue;
        if (wave->awaits_runtime || (!place && !is_parked)) {
            bool is_waiting = has_long_poller(workgroup);

            return (struct hrr_isa_waiting){.is_waiting = is_waiting, .has_poller = is_waiting};
        }
        waiting.is_waiting |= read || global || is_at_global_barrier(wave);
        waiting.has_poller |= read != NULL;
        waiting.is_blocked &= wave->polls.turns == 0;
        waiting.is_repeated &= place ? place->is_repeated : wave->polls.turns == 0;
    }
    return waiting;
}
