if(NOT GW_HAVE_FORTRAN OR NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()
enable_language(Fortran)
add_compile_options("$<$<COMPILE_LANGUAGE:Fortran>:-std=f2018;-fcheck=all>")

add_library(fortran_kernels STATIC)
gw_tested_code(on_cuda_double cuda)
gridwork_add_kernels(fortran_kernels signatures.gw.c OPTIONS ${on_cuda_double} --no-vector -UNDEBUG)
add_executable(fortran_calls calls.f90 layouts.c)
target_link_libraries(fortran_calls PRIVATE fortran_kernels)
foreach(device cpu check)
    add_test(NAME fortran_${device} COMMAND fortran_calls)
    set_tests_properties(fortran_${device} PROPERTIES ENVIRONMENT GW_DEVICE=${device})
endforeach()
# The doubles are defined by a later folder.
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR}/tests CALL gw_add_double_test fortran_cuda cuda fortran_calls)

add_executable(fortran_algorithms algorithms.f90)
target_link_libraries(fortran_algorithms PRIVATE Gridwork::fortran_algorithms)
add_test(NAME fortran_algorithms COMMAND fortran_algorithms)

foreach(part sources tools install)
    add_test(NAME fortran_${part} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/uses ${part} ${PROJECT_SOURCE_DIR}
                                          ${PROJECT_BINARY_DIR} $<CONFIG>)
    set_tests_properties(fortran_${part} PROPERTIES SKIP_RETURN_CODE 77
                         ENVIRONMENT "FC=${CMAKE_Fortran_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endforeach()
if(TARGET plate)
    add_test(NAME example_plate COMMAND plate 33)
    set_tests_properties(example_plate PROPERTIES PASS_REGULAR_EXPRESSION "centre is at 0.2500\n$")
endif()
