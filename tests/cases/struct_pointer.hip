// Device pointers inside a by-value argument: unaligned, interior, and one past the end.
#include "case.h"

struct __attribute__((packed)) Job {
    char tag;
    const int *begin;
    const int *end;
    int *out;
};

__global__ void add_tag(Job job)
{
    const int *item = job.begin + threadIdx.x;
    if (item < job.end)
        job.out[threadIdx.x] = *item + job.tag;
}

int main()
{
    int *in = upload(ramp(64, 100)), *out = upload(std::vector<int>(64, -1));
    add_tag<<<1, 64>>>(Job{7, in + 16, in + 64, out});
    std::vector<int> result = download(out, 64);
    for (int i = 0; i < 64; i++)
        EXPECT(result[i] == (i < 48 ? 123 + i : -1));
    return ok();
}
