// Device pointers travel as data, as in a batched BLAS call.
#include "case.h"

__global__ void sum_rows(int *const *rows, int count, int *out)
{
    int sum = 0;
    for (int r = 0; r < count; r++)
        sum += rows[r][threadIdx.x];
    out[threadIdx.x] = sum;
}

int main()
{
    std::vector<int *> rows;
    for (int r = 0; r < 5; r++)
        rows.push_back(upload(ramp(64, r)));
    int **table = upload(rows), *out = device_array<int>(64);
    sum_rows<<<1, 64>>>(table, 5, out);
    std::vector<int> sums = download(out, 64);
    for (int i = 0; i < 64; i++)
        EXPECT(sums[i] == 5 * i + 10);
    EXPECT(download(table, 5) == rows);
    return ok();
}
