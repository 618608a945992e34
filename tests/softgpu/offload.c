/* OpenMP's runtime calls ROCr itself, with no HIP between. */
#include <omp.h>
#include <stdio.h>

int main(void)
{
    int sum = 0;
    int was_on_host = 1;

#pragma omp target teams distribute parallel for reduction(+ : sum) map(from : was_on_host)
    for (int i = 0; i < 1000; i++) {
        sum += i;
        if (i == 0)
            was_on_host = omp_is_initial_device();
    }
    printf("%d on the %s\n", sum, was_on_host ? "CPU" : "GPU");
    return 0;
}
