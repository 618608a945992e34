// One program holds many small ones, since each compile is slow. Usage: PROGRAM MODE [ARGUMENT...]
#pragma once
#include "case.h"

#include <fstream>
#include <initializer_list>
#include <iterator>

struct Mode {
    const char *name;
    void (*run)(char **arguments);
};

#define MODE(function) (Mode{#function, function})

inline int run_mode(char **argv, std::initializer_list<Mode> modes)
{
    for (const Mode &mode : modes) {
        if (argv[1] && std::strcmp(argv[1], mode.name) == 0) {
            mode.run(argv + 2);
            return ok();
        }
    }
    return 64;
}

inline std::vector<char> read_file(const char *path)
{
    std::ifstream file(path, std::ios::binary);
    EXPECT(file.good());
    return {std::istreambuf_iterator<char>(file), {}};
}
