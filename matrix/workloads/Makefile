# Builds the matrix's workloads into $(OUT), for one HIP SDK. They are host code, which compiles
# quickly; only support/*.hip needs a HIP compiler.

OUT ?= ../../build/matrix-workloads
DEVICE_CXX ?= hipcc -std=c++17
HIP_INCLUDE ?= /usr/include
HIP_LIBRARY ?= -lamdhip64

CXXFLAGS = -std=c++17 -fPIC -Wall -Wno-deprecated-declarations -Wno-unused-result \
           -D__HIP_PLATFORM_AMD__ -I../.. $(addprefix -isystem ,$(filter-out /usr/include,$(HIP_INCLUDE)))
HEADERS = $(wildcard support/*.h)
PROGRAMS = $(patsubst %.cpp,$(OUT)/%,$(wildcard *.cpp probes/*.cpp))
SUPPORT = $(OUT)/support/workload.o $(OUT)/support/kernels.o
API = $(OUT)/support/api.h

all: $(PROGRAMS) $(OUT)/module.co

# A sysroot's library needs a newer libc than the linker sees here.
$(PROGRAMS): $(OUT)/%: %.cpp $(HEADERS) $(SUPPORT) $(API).gch
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -include $(API) $< $(SUPPORT) $(HIP_LIBRARY) \
	    -Wl,--allow-shlib-undefined -pthread -o $@

# Reading HIP's header would be most of each workload's compile time.
$(API).gch: $(HIP_INCLUDE)/hip/hip_runtime_api.h
	@mkdir -p $(@D)
	echo '#include <hip/hip_runtime_api.h>' >$(API)
	$(CXX) $(CXXFLAGS) -pthread -x c++-header $(API) -o $@

$(OUT)/support/workload.o: support/workload.cpp $(HEADERS)
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -c $< -o $@

$(OUT)/support/kernels.o: support/kernels.hip $(HEADERS)
	@mkdir -p $(@D)
	$(DEVICE_CXX) -O2 -fPIC -w -I../.. -c $< -o $@

$(OUT)/module.co: support/module.hip $(HEADERS)
	@mkdir -p $(@D)
	$(DEVICE_CXX) -O2 -w -I../.. --cuda-device-only -c $< -o $@

.PHONY: all
