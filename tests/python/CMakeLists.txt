# Each test_*.py is one test, named python_NAME to CTest.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
    cmake_path(GET file STEM stem)
    string(REGEX REPLACE "^test_" "python_" name ${stem})
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DFILE=${file}
                                  -P ${CMAKE_CURRENT_SOURCE_DIR}/run_pytest.cmake)
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "^Skipped: "
        ENVIRONMENT "TAPEWALK_PROGRAM=$<TARGET_FILE:tapewalk>;OMP_NUM_THREADS=1")
endforeach()
