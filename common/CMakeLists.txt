add_library(hrr_common STATIC error.c)
target_link_libraries(hrr_common PUBLIC Threads::Threads)
