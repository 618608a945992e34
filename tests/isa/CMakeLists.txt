hrr_unit_test(isa-workgroup SOURCES workgroup.c LIBRARIES hrr_isa)

# What the tests in this folder use to reach the decoder and the interpreter.
add_executable(isa-describe describe.c)
target_link_libraries(isa-describe PRIVATE hrr_isa)
add_executable(isa-execute execute.c)
target_link_libraries(isa-execute PRIVATE hrr_isa)
add_executable(isa-survey survey.c)
target_link_libraries(isa-survey PRIVATE hrr_isa hrr_code_object)
