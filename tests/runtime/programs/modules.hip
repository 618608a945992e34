// Loads builds of kernels.hip, or damaged copies of them, in each way that HIP offers.
#include "modes.h"
#include "read_file.h"

#include <hip/hip_ext.h>

#include <cerrno>
#include <cstddef>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct Packed {
    int *values;
    char small;
    long large;
};

static hipFunction_t find_add(hipModule_t module)
{
    hipFunction_t function;
    HIP(hipModuleGetFunction(&function, module, "add"));
    return function;
}

static void launch(hipFunction_t function)
{
    Packed packed = {upload(ramp(64, 0)), 2, 30};
    void *arguments[] = {&packed.values, &packed.small, &packed.large};

    HIP(hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
    std::printf("%d\n", download(packed.values, 64)[0]);
}

static void from_memory(char **paths)
{
    for (; *paths; paths++) {
        std::vector<char> image = read_file(*paths);
        hipModule_t module;
        HIP(hipModuleLoadData(&module, image.data()));
        hipFunction_t function = find_add(module);
        std::memset(image.data(), 0, image.size());
        launch(function);
        HIP(hipModuleUnload(module));
    }
}

static void from_files(char **paths)
{
    std::vector<hipFunction_t> functions;
    for (; *paths; paths++) {
        hipModule_t module;
        HIP(hipModuleLoad(&module, *paths));
        functions.push_back(find_add(module));
    }
    for (hipFunction_t function : functions)
        launch(function);
}

static void load(char **path)
{
    hipModule_t module;
    HIP(hipModuleLoadData(&module, read_file(*path).data()));
    find_add(module);
}

static void as_data(char **path)
{
    std::vector<char> image = read_file(*path);
    hipModule_t module;

    HIP(hipModuleLoadData(&module, image.data()));
    EXPECT(download(upload(image), image.size()) == image);
}

// Usage: FILE COUNT. Launches the kernels k0, k1 and so on.
static void many_kernels(char **words)
{
    hipModule_t module;
    int *total = upload(ramp(1, 0));
    void *arguments[] = {&total};

    HIP(hipModuleLoad(&module, words[0]));
    for (int i = 0; i < std::stoi(words[1]); i++) {
        hipFunction_t function;
        HIP(hipModuleGetFunction(&function, module, ("k" + std::to_string(i)).c_str()));
        HIP(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    }
    std::printf("%d\n", download(total, 1)[0]);
}

static void launch_forms(char **path)
{
    hipModule_t module;
    HIP(hipModuleLoad(&module, *path));
    hipFunction_t function = find_add(module);
    Packed packed = {upload(ramp(256, 0)), 2, 30};
    void *arguments[] = {&packed.values, &packed.small, &packed.large};
    size_t size = sizeof packed;
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    hipEvent_t start, stop;

    HIP(hipEventCreate(&start));
    HIP(hipEventCreate(&stop));
    HIP(hipModuleLaunchKernel(function, 4, 1, 1, 64, 1, 1, 0, nullptr, nullptr, extra));
    HIP(hipExtModuleLaunchKernel(function, 256, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr,
                                 start, stop, 0));
    HIP(hipHccModuleLaunchKernel(function, 256, 1, 1, 64, 1, 1, 0, nullptr, nullptr, extra, nullptr,
                                 nullptr));
    EXPECT(download(packed.values, 256) == ramp(256, 99));
}

// The null module makes the runtime refuse before it reads the image, which it would trust.
static void at_edge(char **paths)
{
    for (; *paths; paths++) {
        std::vector<char> image = read_file(*paths);
        size_t size = (image.size() / 4096 + 1) * 4096;
        char *pages = static_cast<char *>(
            mmap(nullptr, size + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        EXPECT(mprotect(pages + size, 4096, PROT_NONE) == 0);
        void *copy = std::memcpy(pages + size - image.size(), image.data(), image.size());
        EXPECT(hipModuleLoadData(nullptr, copy) != hipSuccess);
    }
}

// As the default profile of some container engines does.
static void sandboxed(char **paths)
{
    sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    sock_fprog filter = {4, rules};

    EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    from_memory(paths);
}

extern "C" {
void **__hipRegisterFatBinary(const void *wrapper);
void __hipRegisterFunction(void **module, const void *stub, const char *, const char *name,
                           unsigned limit, void *, void *, void *, void *, int *);
void __hipRegisterVar(void **module, void *symbol, const char *name, const char *, int external,
                      size_t size, int constant, int global);
}

struct Wrapper {
    uint32_t magic;
    uint32_t version;
    const void *bundle;
    const void *unused;
};

// As a compiler's constructors do. Each bundle has its own address, and the first byte is its stub.
static void **register_bundle(const std::vector<char> &image)
{
    char *bundle = static_cast<char *>(std::aligned_alloc(4096, (image.size() / 4096 + 1) * 4096));
    auto *wrapper = new Wrapper{0x48495046, 1, bundle, nullptr};

    std::memcpy(bundle, image.data(), image.size());
    return __hipRegisterFatBinary(wrapper);
}

// Usage: USED UNUSED. Also registers a variable that the code lacks.
static void registered(char **paths)
{
    static char stubs[201];
    static int missing;
    std::vector<char> unused = read_file(paths[1]);
    Packed packed = {nullptr, 2, 30};
    void *arguments[] = {&packed.values, &packed.small, &packed.large};

    for (char &stub : stubs) {
        void **module = register_bundle(&stub == stubs ? read_file(paths[0]) : unused);
        __hipRegisterFunction(module, &stub, "add", "add", -1U, nullptr, nullptr, nullptr, nullptr,
                              nullptr);
        if (&stub == stubs)
            __hipRegisterVar(module, &missing, "missing", "missing", 0, sizeof missing, 0, 0);
    }
    packed.values = upload(ramp(64, 0));
    HIP(hipLaunchKernel(stubs, dim3(1), dim3(64), arguments, 0, nullptr));
    std::printf("%d\n", download(packed.values, 64)[0]);
}

// Usage: FILE... Each has its own kernel called add, and each is registered before any is used.
static void each_registered(char **paths)
{
    static char stubs[8];
    Packed packed = {nullptr, 2, 30};
    void *arguments[] = {&packed.values, &packed.small, &packed.large};

    for (int i = 0; paths[i]; i++)
        __hipRegisterFunction(register_bundle(read_file(paths[i])), &stubs[i], "add", "add", -1U,
                              nullptr, nullptr, nullptr, nullptr, nullptr);
    for (int i = 0; paths[i]; i++) {
        packed.values = upload(ramp(64, 0));
        HIP(hipLaunchKernel(&stubs[i], dim3(1), dim3(64), arguments, 0, nullptr));
        std::printf("%d\n", download(packed.values, 64)[0]);
    }
}

static void variable_first(char **path)
{
    static int symbol;
    int value = 0;

    __hipRegisterVar(register_bundle(read_file(*path)), &symbol, "answer", "answer", 0,
                     sizeof symbol, 0, 0);
    HIP(hipMemcpyFromSymbol(&value, static_cast<const void *>(&symbol), sizeof value));
    EXPECT(value == 42);
}

// Touches most of capture, but creates no queue, which takes the runtime most of a second.
static void briefly(char **path)
{
    static char stub;
    static int variable;
    std::vector<char> image = read_file(*path);
    void **registered = register_bundle(image);
    Packed packed = {pinned_array<int>(64), 2, 30};
    void *arguments[] = {&packed.values, &packed.small, &packed.large};
    hipKernelNodeParams settings = {};
    hipModule_t module;
    hipGraph_t graph;
    hipGraphNode_t node;

    __hipRegisterFunction(registered, &stub, "add", "add", -1U, nullptr, nullptr, nullptr, nullptr,
                          nullptr);
    __hipRegisterVar(registered, &variable, "variable", "variable", 0, sizeof variable, 0, 0);
    HIP(hipModuleLoadData(&module, image.data()));
    find_add(module);
    settings.func = &stub;
    settings.kernelParams = arguments;
    HIP(hipGraphCreate(&graph, 0));
    HIP(hipGraphAddKernelNode(&node, graph, nullptr, 0, &settings));
    HIP(hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device_array<int>(64), packed.values, 256,
                                hipMemcpyHostToDevice));
    HIP(hipModuleUnload(module));
}

// Names a kernel, as a launch would, with no queue. Its `extra` declares too few bytes.
static void add_node(void *kernel)
{
    Packed packed = {nullptr, 2, 30};
    size_t size = 4;
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    hipKernelNodeParams settings = {};
    hipGraphNode_t node;

    settings.func = kernel;
    settings.extra = extra;
    EXPECT(hipGraphAddKernelNode(&node, nullptr, nullptr, 0, &settings) != hipSuccess);
}

static void before_and_after_fork(char **path)
{
    static char stub;
    int status = -1;

    __hipRegisterFunction(register_bundle(read_file(*path)), &stub, "add", "add", -1U, nullptr,
                          nullptr, nullptr, nullptr, nullptr);
    add_node(&stub);
    if (fork() == 0) {
        add_node(&stub);
        _exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0);
}

static void on_later_device(char **path)
{
    hipModule_t module;

    HIP(hipModuleLoad(&module, *path));
    hipFunction_t function = find_add(module);
    HIP(hipSetDevice(2));
    add_node(function);
}

#if HIP_VERSION >= 70200000
static void library(char **path)
{
    hipLibrary_t loaded;
    hipKernel_t kernels[8] = {};

    HIP(hipLibraryLoadFromFile(&loaded, *path, static_cast<hipJitOption *>(nullptr), nullptr, 0,
                               nullptr, nullptr, 0));
    HIP(hipLibraryEnumerateKernels(kernels, 8, loaded));
    for (int i = 0; i < 2; i++) {
        const char *name = nullptr;
        HIP(hipKernelGetName(&name, kernels[i]));
        if (std::string(name) == "add")
            launch(reinterpret_cast<hipFunction_t>(kernels[i]));
    }
}
#else
static void library(char **)
{
    EXPECT(!"this release has libraries");
}
#endif

int main(int argc, char **argv)
{
    return run_mode(argc, argv,
                    {MODE(from_memory), MODE(from_files), MODE(load), MODE(launch_forms),
                     MODE(at_edge), MODE(sandboxed), MODE(registered), MODE(briefly), MODE(library),
                     MODE(many_kernels), MODE(as_data), MODE(variable_first), MODE(each_registered),
                     MODE(before_and_after_fork), MODE(on_later_device)});
}
