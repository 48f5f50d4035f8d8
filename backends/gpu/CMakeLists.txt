find_package(Threads REQUIRED)

add_library(gw_gpu_backend OBJECT device.c graph.c launch.c memory.c module.c queue.c runtime.c)
target_include_directories(gw_gpu_backend PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gw_gpu_backend PUBLIC ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
