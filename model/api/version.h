/* What a result of hipRuntimeGetVersion says. Its last five digits count builds, not releases. */
#pragma once

#include <stdio.h>

struct hrr_version_name {
    char text[32];
};

static inline int hrr_version_major(int version)
{
    return version / 10000000;
}

static inline int hrr_version_minor(int version)
{
    return version / 100000 % 100;
}

static inline int hrr_version_build(int version)
{
    return version % 100000;
}

/* Such as "6.4". */
static inline struct hrr_version_name hrr_version_name(int version)
{
    struct hrr_version_name name;

    snprintf(name.text, sizeof name.text, "%d.%d", hrr_version_major(version),
             hrr_version_minor(version));
    return name;
}
