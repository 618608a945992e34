/* What a result of hipRuntimeGetVersion says. Its last five digits count builds, not releases. */
#pragma once

#include <stdio.h>

struct hrr_release_name {
    char text[32];
};

static inline int hrr_release_major(int version)
{
    return version / 10000000;
}

static inline int hrr_release_minor(int version)
{
    return version / 100000 % 100;
}

/* Such as "6.4". */
static inline struct hrr_release_name hrr_release_name(int version)
{
    struct hrr_release_name name;

    snprintf(name.text, sizeof name.text, "%d.%d", hrr_release_major(version),
             hrr_release_minor(version));
    return name;
}
