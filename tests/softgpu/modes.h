// For programs whose first argument picks one of several functions.
#pragma once
#include "case.h"

#include <initializer_list>

struct Mode {
    const char *name;
    void (*run)();
};

#define MODE(function)                                                                             \
    Mode                                                                                           \
    {                                                                                              \
#function, function                                                                        \
    }

// Runs each mode that the arguments name. Start-up is slow, so one process may take many.
inline int run_modes(int argc, char **argv, std::initializer_list<Mode> modes)
{
    for (int i = 1; i < argc; i++) {
        const Mode *chosen = nullptr;
        for (const Mode &mode : modes)
            chosen = std::strcmp(mode.name, argv[i]) == 0 ? &mode : chosen;
        EXPECT(chosen);
        chosen->run();
    }
    return ok();
}
