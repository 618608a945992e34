find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM parts REPLACE /CMakeLists.txt "")
list(REMOVE_ITEM parts fuzz)
foreach(part IN LISTS parts)
  add_subdirectory(${part})
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(script IN LISTS scripts)
  hrr_python_test(${script})
endforeach()
