hrr_unit_test(common-containers SOURCES containers.c)
hrr_unit_test(common-numbers SOURCES numbers.c LIBRARIES m)
hrr_unit_test(common-system SOURCES system.c)
hrr_unit_test(common-text SOURCES text.c LIBRARIES hrr_demangle)
