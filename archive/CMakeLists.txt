add_library(hrr_archive_format STATIC disk.c format.c roster.c)
target_link_libraries(hrr_archive_format PUBLIC hrr_common)

file(GLOB sources CONFIGURE_DEPENDS write/*.c)
add_library(hrr_archive_writer STATIC ${sources})
target_link_libraries(hrr_archive_writer PUBLIC hrr_archive_format)

find_library(HRR_ZSTD_LIBRARY libzstd.a REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS read/*.c)
add_library(hrr_archive STATIC ${sources})
target_link_libraries(hrr_archive PUBLIC hrr_archive_format PRIVATE ${HRR_ZSTD_LIBRARY})

file(GLOB sources CONFIGURE_DEPENDS tool/*.c tool/export/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(hrr_archive_tool STATIC ${sources})
target_link_libraries(hrr_archive_tool PUBLIC hrr_archive PRIVATE hrr_model hrr_code_object hrr_demangle m)

# The files that every export holds unchanged are part of the command.
set(support ${CMAKE_CURRENT_SOURCE_DIR}/tool/export/support)
set_source_files_properties(tool/export/export.c PROPERTIES
    COMPILE_DEFINITIONS "HRR_SUPPORT_FOLDER=\"${support}\""
    OBJECT_DEPENDS "${support}/Makefile;${support}/support.c;${support}/support.h")

hrr_command(hrr-archive tool/main.c)
target_link_libraries(hrr-archive PRIVATE hrr_archive_tool)
