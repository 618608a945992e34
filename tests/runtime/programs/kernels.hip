// Device code to load as a module. AMOUNT tells two builds apart.
// It uses no header or library, so it builds quickly, and for any target.
#define KERNEL extern "C" __attribute__((global))

#ifndef AMOUNT
#define AMOUNT 1
#endif

__attribute__((device)) int answer = 42;

KERNEL void add(int *values, char small, long large)
{
    unsigned item = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
    values[item] += AMOUNT + small + static_cast<int>(large);
}

KERNEL void unused(int *values)
{
    *values = 0;
}
