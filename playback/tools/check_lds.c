/* The parts of --check-memory and --check-races that the software GPU sees within a workgroup. */
#include "playback/engine/launch/message.h"

static bool report_overrun(const struct hrr_event *event)
{
    const struct hrr_gpu_finding *found = event->finding;
    const char *space = found->at.space == HRR_SPACE_LDS ? "LDS" : "scratch";
    struct hrr_message message;

    if (found->kind != HRR_FOUND_OVERRUN ||
        !hrr_message_begin(&message, event->replay, "overrun", &found->at.site, NULL))
        return true;
    hrr_message_add(&message, "%s of %u bytes at ", hrr_access_name(found->at.kind),
                    found->at.size);
    hrr_message_memory(&message, "", &found->at);
    hrr_message_add(&message, ", but the %s has only %u bytes of %s; ",
                    found->at.space == HRR_SPACE_LDS ? "workgroup" : "work-item", found->limit,
                    space);
    hrr_message_site(&message, "", &found->at.site);
    hrr_message_string(&message, "access", hrr_access_name(found->at.kind));
    hrr_message_number(&message, "size", found->at.size);
    hrr_message_number(&message, "space_size", found->limit);
    hrr_message_send(&message);
    return true;
}

static bool report_race(const struct hrr_event *event)
{
    const struct hrr_gpu_finding *found = event->finding;
    bool is_race = found->kind == HRR_FOUND_LDS_RACE;
    struct hrr_message message;

    if ((!is_race && found->kind != HRR_FOUND_SPLIT_BARRIER) ||
        !hrr_message_begin(&message, event->replay, is_race ? "race" : "barrier", &found->at.site,
                           &found->other.site))
        return true;
    if (is_race) {
        hrr_message_add(&message, "race at ");
        hrr_message_memory(&message, "", &found->at);
        hrr_message_add(&message, ": no barrier lies between the %s by ",
                        hrr_access_name(found->at.kind));
        hrr_message_site(&message, "", &found->at.site);
        hrr_message_add(&message, ", and another wave's %s by ",
                        hrr_access_name(found->other.kind));
        hrr_message_string(&message, "access", hrr_access_name(found->at.kind));
        hrr_message_string(&message, "other_access", hrr_access_name(found->other.kind));
    } else {
        hrr_message_add(&message, "only some of the live waves reach this barrier: ");
        hrr_message_site(&message, "", &found->at.site);
        hrr_message_add(&message, "; others wait at ");
    }
    hrr_message_site(&message, "other_", &found->other.site);
    hrr_message_send(&message);
    return true;
}

static bool checks_memory(const struct hrr_replay *replay)
{
    return replay->options->check_memory;
}

static bool checks_races(const struct hrr_replay *replay)
{
    return replay->options->check_races;
}

const struct hrr_tool hrr_lds_bounds_tool = {
    .is_wanted = checks_memory,
    .needs = HRR_NEED_SETTLING,
    .gpu_checks = HRR_CHECK_BOUNDS,
    .on = {[HRR_ON_FINDING] = report_overrun},
};

const struct hrr_tool hrr_lds_races_tool = {
    .is_wanted = checks_races,
    .needs = HRR_NEED_SETTLING,
    .gpu_checks = HRR_CHECK_LDS_RACES,
    .on = {[HRR_ON_FINDING] = report_race},
};
