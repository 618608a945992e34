# Built here so that the compiler and the linter see it. The tests build it against an installation.
add_executable(count_calls ${PROJECT_SOURCE_DIR}/examples/count_calls.c)
target_link_libraries(count_calls PRIVATE hrr_archive)
