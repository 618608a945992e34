add_library(hrr_archive_format STATIC disk.c format.c)
target_link_libraries(hrr_archive_format PUBLIC hrr_common)

file(GLOB sources CONFIGURE_DEPENDS write/*.c)
add_library(hrr_archive_writer STATIC ${sources})
target_link_libraries(hrr_archive_writer PUBLIC hrr_archive_format)

find_library(HRR_ZSTD_LIBRARY libzstd.a REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS read/*.c)
add_library(hrr_archive STATIC ${sources})
target_link_libraries(hrr_archive PUBLIC hrr_archive_format PRIVATE ${HRR_ZSTD_LIBRARY})
