// A kernel waits for a flag in device memory, which an earlier one raised. Correct; with -DWRONG
// the flag stays down, so that the wait never ends.
#pragma once
#include "case.h"

namespace raised_flag
{

extern "C" __global__ void raise_flag(int *flag)
{
#ifndef WRONG
    *flag = 1;
#endif
}

__global__ void await_flag(const volatile int *flag)
{
    while (*flag != 1) {
    }
}

void run(char **)
{
    int *flag = upload(std::vector<int>{0});
    raise_flag<<<1, 1>>>(flag);
    await_flag<<<1, 1>>>(flag);
    EXPECT(download(flag, 1)[0] == 1);
}

} // namespace raised_flag
