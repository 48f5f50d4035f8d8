if(NOT TARGET gw_algorithms OR NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()

enable_language(CXX)
gw_add_test(gemm SOURCES fixture.c products.c refusals.c overloads.cpp libraries.c
            LIBRARIES Gridwork::algorithms ${CMAKE_DL_LIBS})
set_tests_properties(gemm PROPERTIES ENVIRONMENT GW_DEVICE=cpu,threads=6)

# gw_add_gemm_test(NAME setting... [FILTER part...])
function(gw_add_gemm_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FILTER)
    add_test(NAME gemm_${name} COMMAND gemm_test ${arg_FILTER})
    set_tests_properties(gemm_${name} PROPERTIES ENVIRONMENT "${arg_UNPARSED_ARGUMENTS}")
endfunction()

gw_add_gemm_test(scalar GW_DEVICE=cpu,engine=scalar EXPECTED_LIBRARY=)
gw_add_gemm_test(no_library GW_DEVICE=cpu GW_BLAS=0 EXPECTED_LIBRARY= FILTER expected)
if(TARGET gw_backend_check)
    gw_add_gemm_test(check GW_DEVICE=check EXPECTED_LIBRARY=)
    if(TARGET gw_tool AND NOT CMAKE_CROSSCOMPILING)
        add_test(NAME gemm_compared COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compared $<TARGET_FILE:gw_tool> $<TARGET_FILE:gemm_test>)
    endif()
endif()
# The reference checks its arguments strictly.
find_file(GW_REFERENCE_BLAS libblas.so.3 PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas NO_DEFAULT_PATH)
if(GW_REFERENCE_BLAS)
    gw_add_gemm_test(reference GW_DEVICE=cpu,threads=3 GW_CBLAS=${GW_REFERENCE_BLAS} EXPECTED_LIBRARY=CBLAS
                     FILTER expected the_library_agrees)
endif()

if(TARGET gw_double_cublas)
    gw_add_double_test(gemm_cuda cuda:1 ${CMAKE_COMMAND} -E env EXPECTED_LIBRARY=cuBLAS
                       BLAS_DOUBLE=$<TARGET_SONAME_FILE:gw_double_cublas> $<TARGET_FILE:gemm_test>)
endif()
if(TARGET gw_double_rocblas AND TARGET gw_algorithms_with_ir)
    gw_add_double_test(gemm_hip hip:1 ${CMAKE_COMMAND} -E env EXPECTED_LIBRARY=rocBLAS
                       BLAS_DOUBLE=$<TARGET_SONAME_FILE:gw_double_rocblas> $<TARGET_FILE:gemm_test>)
endif()
