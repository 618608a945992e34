/* For a function that takes the place of another library's, and passes calls on to it. */
#pragma once

#define HRR_INTERPOSED __attribute__((visibility("default")))

#define HRR_ROCR_LIBRARY "libhsa-runtime64.so.1"

/*
 * The next definition of `name`. If HIP was opened privately, its libraries are outside the search
 * order, so the loaded library called `soname` comes last. That may be NULL.
 */
void *hrr_next_definition(void *_Atomic *cache, const char *name, const char *soname);

/* The same, with the function's own type. */
#define HRR_NEXT_IN(soname, function)                                                              \
    __extension__({                                                                                \
        static void *_Atomic cache;                                                                \
        (__typeof__(&(function)))hrr_next_definition(&cache, #function, soname);                   \
    })

#define HRR_NEXT(function) HRR_NEXT_IN(NULL, function)
#define HRR_NEXT_HSA(function) HRR_NEXT_IN(HRR_ROCR_LIBRARY, function)

/* Exports `function` under a second name, as the C library does for those that end in 64. */
#define HRR_ALSO_AS(name, function) __asm__(".globl " #name "\n.set " #name ", " #function)
