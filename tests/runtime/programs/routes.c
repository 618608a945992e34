/* The ways to reach HIP through the loader. Nothing is linked. Usage: routes MODE [PATH...] */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) expect((condition), #condition)

static void expect(int condition, const char *text)
{
    if (!condition) {
        fprintf(stderr, "%s failed: %s\n", text, dlerror());
        exit(70);
    }
}

static void *load(const char *path, int flags)
{
    void *library = dlopen(path, flags);

    EXPECT(library != NULL);
    return library;
}

static void name_error(void *function)
{
    EXPECT(function != NULL);
    puts(((const char *(*)(int))function)(2));
}

static void call_plugin(void *plugin, const char *name)
{
    const char *(*function)(void) = (const char *(*)(void))dlsym(plugin, name);

    EXPECT(function != NULL);
    puts(function());
}

static void expect_absent(void *handle, const char *name)
{
    EXPECT(dlsym(handle, name) == NULL);

    const char *reason = dlerror();
    EXPECT(reason && strstr(reason, name));
}

static void probe(const char *runtime)
{
    void *scopes[] = {RTLD_DEFAULT, RTLD_NEXT, load(NULL, RTLD_NOW)};

    for (int i = 0; i < 3; i++)
        expect_absent(scopes[i], "hipMalloc");
    load(runtime, RTLD_NOW | RTLD_GLOBAL);
    for (int i = 0; i < 3; i++) {
        /* Declared by the headers, and exported by no release. */
        expect_absent(scopes[i], "hipExternalMemoryGetMappedMipmappedArray");
        name_error(dlsym(scopes[i], "hipGetErrorName"));
        EXPECT(dlerror() == NULL);
    }
}

static void count_devices(void *runtime)
{
    int (*function)(int *) = (int (*)(int *))dlsym(runtime, "hipGetDeviceCount");
    int count = 0;

    EXPECT(function && function(&count) == 0 && count == 1);
}

static void *load_deeply(void *path)
{
    return load(path, RTLD_LAZY | RTLD_DEEPBIND);
}

static void *load_on_thread(char *path)
{
    pthread_t thread;
    void *library = NULL;

    EXPECT(pthread_create(&thread, NULL, load_deeply, path) == 0);
    EXPECT(pthread_join(thread, &library) == 0);
    return library;
}

static void count_in_child(void *plugin)
{
    int status = -1;

    EXPECT(dlsym(plugin, "linked") != NULL);
    if (fork() == 0) {
        count_devices(plugin);
        exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 2 ? argv[1] : "";

    if (strcmp(mode, "probe") == 0) {
        probe(argv[2]);
    } else if (strcmp(mode, "versioned") == 0) {
        name_error(dlvsym(load(argv[2], RTLD_NOW), "hipGetErrorName", "hip_4.2"));
    } else if (strcmp(mode, "each") == 0) {
        for (int i = 2; i < argc; i++) {
            void *runtime = load(argv[i], RTLD_NOW);
            name_error(dlsym(runtime, "hipGetErrorName"));
            dlclose(runtime);
        }
    } else if (strcmp(mode, "count") == 0) {
        void *runtime = load(argv[2], RTLD_NOW);
        count_devices(runtime);
        EXPECT(argc == 3 || dlsym(runtime, argv[3]) != NULL);
    } else if (strcmp(mode, "global") == 0) {
        load(argv[2], RTLD_NOW | RTLD_GLOBAL);
        EXPECT(dlsym(RTLD_DEFAULT, argv[3]) != NULL);
    } else if (strcmp(mode, "count_then_load") == 0) {
        count_devices(load(argv[2], RTLD_NOW));
        load(argv[3], RTLD_NOW);
    } else if (strcmp(mode, "plugin") == 0) {
        call_plugin(load(argv[2], RTLD_LAZY), argc > 3 ? argv[3] : "linked");
    } else if (strcmp(mode, "deep") == 0) {
        call_plugin(load_deeply(argv[2]), "linked");
    } else if (strcmp(mode, "deep_on_thread") == 0) {
        call_plugin(load_on_thread(argv[2]), "linked");
    } else if (strcmp(mode, "deep_then_fork") == 0) {
        count_in_child(load_deeply(argv[2]));
    } else if (strcmp(mode, "deep_other") == 0) {
        load_on_thread(argv[2]);
        call_plugin(load(argv[3], RTLD_LAZY), "linked");
    } else if (strcmp(mode, "namespace") == 0) {
        call_plugin(dlmopen(LM_ID_NEWLM, argv[2], RTLD_LAZY), "linked");
    } else {
        return 64;
    }
    return 0;
}
