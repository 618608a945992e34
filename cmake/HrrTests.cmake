# How tests are declared.

add_custom_target(unit-tests)

# hrr_unit_test(NAME SOURCES file... [LIBRARIES target...]): a cmocka program.
function(hrr_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} hrr_common cmocka)
  add_dependencies(unit-tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 600)
endfunction()

# hrr_python_test(PART/test_NAME.py): a file of end-to-end tests, which CTest calls PART/NAME.
function(hrr_python_test script)
  string(REGEX REPLACE "test_([^/]*)\\.py$" "\\1" name ${script})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m harness ${script}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  set_tests_properties(${name} PROPERTIES LABELS end-to-end TIMEOUT 1200 SKIP_RETURN_CODE 77
                       ENVIRONMENT "HRR_BUILD_DIR=${PROJECT_BINARY_DIR}")
endfunction()
