if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles" OR NOT "cpu" IN_LIST GW_BACKENDS OR CMAKE_CROSSCOMPILING)
    return()
endif()

# Building these shows that they are right.
add_library(edited_kernels STATIC)
target_compile_definitions(edited_kernels PRIVATE "FROM_THE_TARGET=gw_min(1, 2)")
file(RELATIVE_PATH folder ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/include)
gridwork_add_kernels(edited_kernels edited.gw.c edited_cuda.cu
                     OPTIONS --backends cpu --no-vector --no-check -O0 -I ${folder} -D FROM_OPTIONS=1)
add_test(NAME editors COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/diagnostics ${PROJECT_SOURCE_DIR} ${CMAKE_BINARY_DIR})
set_tests_properties(editors PROPERTIES SKIP_RETURN_CODE 77)
