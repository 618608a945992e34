"""Marks two pieces from Python, and overruns the first. Usage: marks_by_ctypes.py HIP CODE"""

import ctypes
import sys
from ctypes import byref, c_int, c_size_t, c_void_p

# Before HIP is loaded, as at the top of a script.
mark_allocation = ctypes.CDLL(None).hrr_mark_allocation
mark_allocation.argtypes = c_void_p, c_size_t
mark_allocation(None, 0)

hip = ctypes.CDLL(sys.argv[1])
pool, module, kernel = c_void_p(), c_void_p(), c_void_p()
assert hip.hipMalloc(byref(pool), c_size_t(1024)) == 0
mark_allocation(pool.value, 128)
mark_allocation(pool.value + 128, 128)
assert hip.hipModuleLoad(byref(module), sys.argv[2].encode()) == 0
assert hip.hipModuleGetFunction(byref(kernel), module, b"_Z4fillILi0EEvPii") == 0
first = c_int(0)
arguments = (c_void_p * 2)(ctypes.addressof(pool), ctypes.addressof(first))
assert hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, None, arguments, None) == 0
assert hip.hipDeviceSynchronize() == 0
