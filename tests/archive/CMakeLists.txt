add_library(hrr_archive_sample STATIC sample.c)
target_link_libraries(hrr_archive_sample PUBLIC hrr_archive hrr_archive_writer)

foreach(name round_trip)
  hrr_unit_test(archive-${name} SOURCES test_${name}.c LIBRARIES hrr_archive_sample)
endforeach()
