find_package(Threads REQUIRED)
target_sources(gw_algorithms PRIVATE cblas.c gemm.c overlap.c vendors.c)
target_include_directories(gw_algorithms PRIVATE .)
target_link_libraries(gw_algorithms PRIVATE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
# Queues keep the addresses of its substitutes.
target_link_options(gw_algorithms PRIVATE LINKER:-z,nodelete)

# Kernels are added in the folder that defines their target.
cmake_language(DEFER DIRECTORY .. CALL gridwork_add_kernels gw_algorithms gemm/multiply.gw.c
               OPTIONS --prefix gw_gemm_ --lowering lanes ${require_vector})
