add_library(hrr_archive_sample STATIC sample.c)
target_link_libraries(hrr_archive_sample PUBLIC hrr_archive hrr_archive_writer)

foreach(name damage failures interface limits repeats round_trip)
  hrr_unit_test(archive-${name} SOURCES ${name}.c LIBRARIES hrr_archive_sample)
endforeach()

foreach(function aligned_alloc calloc fallocate fsync ftruncate malloc openat pread pwrite realloc
                 renameat2 strndup write)
  target_link_options(archive-failures PRIVATE LINKER:--wrap=${function})
endforeach()
