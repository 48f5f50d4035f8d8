# An interpreter cannot load libraries that were built with a sanitizer.
if(NOT TARGET gw_python OR NOT "cpu" IN_LIST GW_BACKENDS OR CMAKE_CROSSCOMPILING OR CMAKE_C_FLAGS MATCHES -fsanitize)
    return()
endif()

find_program(first_python python3 NO_CACHE)
foreach(candidate ${first_python} /usr/bin/python3)
    if(NOT GW_PYTHON)
        execute_process(COMMAND ${candidate} -c "import numpy, pytest, sys; assert sys.version_info >= (3, 9)"
                        RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
        if(NOT failed)
            set(GW_PYTHON ${candidate} CACHE FILEPATH "The Python that runs the tests" FORCE)
        endif()
    endif()
endforeach()
if(NOT GW_PYTHON)
    message(STATUS "Skipping the Python tests: they need NumPy and pytest (python3-numpy, python3-pytest)")
    return()
endif()

# Most tests share this one build, on every device.
add_library(python_kernels SHARED)
gw_tested_code(on_cuda_double cuda)
gridwork_add_kernels(python_kernels kernels.gw.c OPTIONS ${on_cuda_double} --no-vector -UNDEBUG)

set(pytest ${GW_PYTHON} -m pytest -q -p no:cacheprovider -W error)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(on_any_device ${here}/test_launches.py ${here}/test_arrays.py ${here}/test_algorithms.py)
add_test(NAME python_cpu COMMAND ${pytest} ${here} --ignore ${here}/test_install.py)
add_test(NAME python_install COMMAND ${pytest} ${here}/test_install.py)
gw_add_double_test(python_cuda cuda ${pytest} ${on_any_device})
if(TARGET gw_tool) # Refusals are faults to it.
    add_test(NAME python_check COMMAND gw_tool check --like h100 --strict -- ${pytest} ${on_any_device} -k "not fail")
endif()

get_directory_property(tests TESTS)
set(environment PYTHONPATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gridwork/python PYTHONDONTWRITEBYTECODE=1 GW_DEVICE=cpu
                OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 TEST_CC=${CMAKE_C_COMPILER} TEST_CMAKE=${CMAKE_COMMAND}
                TEST_BUILD=${PROJECT_BINARY_DIR} TEST_KERNELS=$<TARGET_FILE:python_kernels>)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}")
