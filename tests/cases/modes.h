// For a test program that holds several small ones, since each compile is slow.
#pragma once
#include "case.h"

#include <initializer_list>

template <typename Function> struct NamedMode {
    const char *name;
    Function *run;
};

#define MODE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }

template <typename Function>
Function *find_mode(const char *name, std::initializer_list<NamedMode<Function>> modes)
{
    for (const NamedMode<Function> &mode : modes) {
        if (std::strcmp(name, mode.name) == 0)
            return mode.run;
    }
    std::fprintf(stderr, "'%s': no such mode\n", name);
    std::exit(64);
}

// Usage: PROGRAM MODE [ARGUMENT...]
inline int run_mode(int argc, char **argv, std::initializer_list<NamedMode<void(char **)>> modes)
{
    find_mode(argc > 1 ? argv[1] : "", modes)(argv + 2);
    return ok();
}

// Usage: PROGRAM MODE... Start-up is slow, so one process may take many.
inline int run_modes(int argc, char **argv, std::initializer_list<NamedMode<void()>> modes)
{
    for (int i = 1; i < argc; i++)
        find_mode(argv[i], modes)();
    return ok();
}
