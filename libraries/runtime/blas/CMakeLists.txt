# cuBLAS's and hipBLAS's arithmetic. It is apart from the runtime, so that only programs that call it load it.
add_library(gw_blas SHARED calls.c gemm_calls.c lt.c products.c reductions.c transfers.c vectors.c)
target_include_directories(gw_blas PRIVATE .)
# By name: the runtime has no SONAME, so this would record whatever path it was linked by.
target_link_libraries(gw_blas PRIVATE -lgridwork_runtime gw_algorithms)
target_link_directories(gw_blas PRIVATE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(gw_blas gw_runtime)
set_target_properties(gw_blas PROPERTIES OUTPUT_NAME gridwork_blas VERSION ${PROJECT_VERSION}
                                         SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN)
# Graphs keep the addresses of its functions.
target_link_options(gw_blas PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions ${blas_version})
gridwork_add_kernels(gw_blas elements.gw.c OPTIONS --prefix gw_blas_ --lowering lanes ${require_vector})
