hrr_unit_test(codegen-tables SOURCES tables.c LIBRARIES hrr_api)

add_executable(print-layouts print_layouts.c)
target_link_libraries(print-layouts PRIVATE hrr_api)
