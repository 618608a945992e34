#include "common/code_object/target.h"

#include "common/array.h"

#include <stdio.h>
#include <string.h>

enum {
    FLAGS_PROCESSOR = 0xff,
    V3_FLAG_XNACK = 0x100,
    V3_FLAG_SRAMECC = 0x200,
    V4_SHIFT_XNACK = 8,
    V4_SHIFT_SRAMECC = 10,
    V4_FEATURE_OFF = 2,
    V4_FEATURE_ON = 3,
    FIRST_VERSION = 2,
};

static const struct processor {
    uint8_t number; /* in e_flags */
    const char *name;
    const char *family;
} processors[] = {
    {0x28, "gfx801", NULL},
    {0x29, "gfx802", NULL},
    {0x2a, "gfx803", NULL},
    {0x3c, "gfx805", NULL},
    {0x2b, "gfx810", NULL},
    {0x51, "gfx9-generic", NULL},
    {0x2c, "gfx900", "gfx9-generic"},
    {0x2d, "gfx902", "gfx9-generic"},
    {0x2e, "gfx904", "gfx9-generic"},
    {0x2f, "gfx906", "gfx9-generic"},
    {0x30, "gfx908", NULL},
    {0x31, "gfx909", "gfx9-generic"},
    {0x3f, "gfx90a", NULL},
    {0x32, "gfx90c", "gfx9-generic"},
    {0x5f, "gfx9-4-generic", NULL},
    {0x40, "gfx940", "gfx9-4-generic"},
    {0x4b, "gfx941", "gfx9-4-generic"},
    {0x4c, "gfx942", "gfx9-4-generic"},
    {0x4f, "gfx950", "gfx9-4-generic"},
    {0x52, "gfx10-1-generic", NULL},
    {0x33, "gfx1010", "gfx10-1-generic"},
    {0x34, "gfx1011", "gfx10-1-generic"},
    {0x35, "gfx1012", "gfx10-1-generic"},
    {0x42, "gfx1013", "gfx10-1-generic"},
    {0x53, "gfx10-3-generic", NULL},
    {0x36, "gfx1030", "gfx10-3-generic"},
    {0x37, "gfx1031", "gfx10-3-generic"},
    {0x38, "gfx1032", "gfx10-3-generic"},
    {0x39, "gfx1033", "gfx10-3-generic"},
    {0x3e, "gfx1034", "gfx10-3-generic"},
    {0x3d, "gfx1035", "gfx10-3-generic"},
    {0x45, "gfx1036", "gfx10-3-generic"},
    {0x54, "gfx11-generic", NULL},
    {0x41, "gfx1100", "gfx11-generic"},
    {0x46, "gfx1101", "gfx11-generic"},
    {0x47, "gfx1102", "gfx11-generic"},
    {0x44, "gfx1103", "gfx11-generic"},
    {0x43, "gfx1150", "gfx11-generic"},
    {0x4a, "gfx1151", "gfx11-generic"},
    {0x55, "gfx1152", "gfx11-generic"},
    {0x58, "gfx1153", "gfx11-generic"},
    {0x59, "gfx12-generic", NULL},
    {0x48, "gfx1200", "gfx12-generic"},
    {0x4e, "gfx1201", "gfx12-generic"},
};

static const char unknown_prefix[] = "unknown-";

/* Moves `*text` past ":NAME+" or ":NAME-". */
static bool take_feature(const char **text, const char *name, enum hrr_feature *feature)
{
    size_t length = strlen(name);

    if (strncmp(*text, name, length) != 0)
        return false;
    char sign = (*text)[length];
    if (sign != '+' && sign != '-')
        return false;
    *feature = sign == '+' ? HRR_FEATURE_ON : HRR_FEATURE_OFF;
    *text += length + 1;
    return true;
}

bool hrr_target_parse(const char *text, struct hrr_target *target)
{
    struct hrr_target parsed = {0};
    const char *start = strstr(text, "gfx");

    *target = parsed;
    if (!start || (start != text && start[-1] != '-'))
        return false;
    size_t length = strspn(start, "abcdefghijklmnopqrstuvwxyz0123456789-");
    if (length == strlen("gfx") || length >= sizeof parsed.processor)
        return false;
    memcpy(parsed.processor, start, length);
    for (const char *rest = start + length; *rest;) {
        if (!take_feature(&rest, ":sramecc", &parsed.sramecc) &&
            !take_feature(&rest, ":xnack", &parsed.xnack))
            return false;
    }
    *target = parsed;
    return true;
}

unsigned hrr_code_object_version(const struct hrr_elf *elf)
{
    return elf->header.e_ident[EI_ABIVERSION] + (unsigned)FIRST_VERSION;
}

static enum hrr_feature feature_at(uint32_t flags, unsigned shift)
{
    uint32_t bits = flags >> shift & 3;

    if (bits == V4_FEATURE_ON)
        return HRR_FEATURE_ON;
    return bits == V4_FEATURE_OFF ? HRR_FEATURE_OFF : HRR_FEATURE_ANY;
}

struct hrr_target hrr_target_of_elf(const struct hrr_elf *elf)
{
    uint32_t flags = elf->header.e_flags;
    uint32_t number = flags & FLAGS_PROCESSOR;
    struct hrr_target target = {0};

    snprintf(target.processor, sizeof target.processor, "%s0x%02x", unknown_prefix, number);
    for (size_t i = 0; i < HRR_COUNT(processors); i++) {
        if (processors[i].number == number)
            snprintf(target.processor, sizeof target.processor, "%s", processors[i].name);
    }
    if (hrr_code_object_version(elf) < 4) {
        target.xnack = flags & V3_FLAG_XNACK ? HRR_FEATURE_ON : HRR_FEATURE_OFF;
        target.sramecc = flags & V3_FLAG_SRAMECC ? HRR_FEATURE_ON : HRR_FEATURE_OFF;
    } else {
        target.xnack = feature_at(flags, V4_SHIFT_XNACK);
        target.sramecc = feature_at(flags, V4_SHIFT_SRAMECC);
    }
    return target;
}

struct hrr_target_text hrr_target_format(const struct hrr_target *target)
{
    static const char *const sramecc[] = {"", ":sramecc-", ":sramecc+"};
    static const char *const xnack[] = {"", ":xnack-", ":xnack+"};
    struct hrr_target_text result;

    snprintf(result.text, sizeof result.text, "%s%s%s", target->processor, sramecc[target->sramecc],
             xnack[target->xnack]);
    return result;
}

static const struct processor *find_processor(const char *name)
{
    for (size_t i = 0; i < HRR_COUNT(processors); i++) {
        if (strcmp(processors[i].name, name) == 0)
            return &processors[i];
    }
    return NULL;
}

static bool is_generic(const struct hrr_target *target)
{
    return strstr(target->processor, "-generic") != NULL;
}

static bool processor_runs(const struct hrr_target *device, const struct hrr_target *code)
{
    const struct processor *known = find_processor(device->processor);

    if (code->processor[0] == '\0')
        return false;
    if (strcmp(device->processor, code->processor) == 0)
        return true;
    if (known)
        return known->family && strcmp(known->family, code->processor) == 0;
    /* A device newer than this table may run any family, or a number that we cannot name. */
    return is_generic(code) ||
           strncmp(code->processor, unknown_prefix, strlen(unknown_prefix)) == 0;
}

static bool feature_runs(enum hrr_feature device, enum hrr_feature code)
{
    return code == HRR_FEATURE_ANY || (code == HRR_FEATURE_ON) == (device == HRR_FEATURE_ON);
}

bool hrr_target_runs(const struct hrr_target *device, const struct hrr_target *code)
{
    return processor_runs(device, code) && feature_runs(device->sramecc, code->sramecc) &&
           feature_runs(device->xnack, code->xnack);
}
