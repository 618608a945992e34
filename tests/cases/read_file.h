// For programs that load their code from memory.
#pragma once
#include "case.h"

#include <fstream>
#include <iterator>

inline std::vector<char> read_file(const char *path)
{
    std::ifstream file(path, std::ios::binary);
    EXPECT(file.good());
    return {std::istreambuf_iterator<char>(file), {}};
}
