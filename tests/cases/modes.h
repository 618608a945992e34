// For a test program that holds several small ones. Usage: PROGRAM MODE [ARGUMENT...]
#pragma once
#include "case.h"

#include <initializer_list>

struct Mode {
    const char *name;
    void (*run)(char **arguments);
};

inline int run_mode(int argc, char **argv, std::initializer_list<Mode> modes)
{
    for (const Mode &mode : modes) {
        if (argc > 1 && std::strcmp(argv[1], mode.name) == 0) {
            mode.run(argv + 2);
            return ok();
        }
    }
    std::fprintf(stderr, "%s: no such mode\n", argv[0]);
    return 64;
}
