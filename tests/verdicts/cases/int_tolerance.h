// Computes a float score and an int label for each item. Correct; -DWRONG gives every item a wrong
// label.
#pragma once
#include "case.h"

namespace int_tolerance
{

extern "C" __global__ void classify(float *score, int *label)
{
    score[threadIdx.x] = threadIdx.x * 0.1f;
#ifdef WRONG
    label[threadIdx.x] = 1000000 + threadIdx.x;
#else
    label[threadIdx.x] = threadIdx.x % 10;
#endif
}
void run(char **)
{
    float *score = device_array<float>(256);
    int *label = device_array<int>(256);
    classify<<<1, 256>>>(score, label);
    EXPECT(download(score, 256)[10] == 1.0f && download(label, 256)[13] == 3);
}

} // namespace int_tolerance
