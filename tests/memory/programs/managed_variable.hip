// A __managed__ variable, which kernels reach with no call that names it.
#include "case.h"

__managed__ int counter = 5;

__global__ void double_it()
{
    counter *= 2;
}

int main()
{
    double_it<<<1, 1>>>();
    HIP(hipDeviceSynchronize());
    counter += 1;
    double_it<<<1, 1>>>();
    HIP(hipDeviceSynchronize());
    EXPECT(counter == 22);
    return ok();
}
