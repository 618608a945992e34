# Builds the reproducer with a C compiler and the HIP in ROCM_PATH.
ROCM_PATH ?= $(firstword $(wildcard /opt/rocm) /usr)
HIP_LIBRARY ?= $(firstword $(wildcard $(addsuffix /libamdhip64.so,\
	$(ROCM_PATH)/lib $(ROCM_PATH)/lib64 $(ROCM_PATH)/lib/x86_64-linux-gnu)) -lamdhip64)
CFLAGS ?= -g

reproducer: reproducer.c support.c support.h
	$(CC) -std=gnu11 -D__HIP_PLATFORM_AMD__ -Wno-deprecated-declarations \
		-isystem $(ROCM_PATH)/include $(CFLAGS) reproducer.c support.c -o $@ \
		$(HIP_LIBRARY) -Wl,--allow-shlib-undefined,-rpath,$(dir $(realpath $(HIP_LIBRARY)))
