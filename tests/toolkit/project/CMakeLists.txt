cmake_minimum_required(VERSION 3.22)
project(Project C CXX CUDA HIP)
find_package(CUDAToolkit 12 REQUIRED)
find_package(hip 6 REQUIRED)

add_library(kernels STATIC kernel.cu twice.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
add_library(threads SHARED threads.cu)
target_compile_options(threads PRIVATE -fopenmp)
target_link_libraries(threads PRIVATE gomp)

add_executable(app main.cpp sum.c)
target_link_libraries(app PRIVATE kernels threads CUDA::cudart CUDA::cublas)

add_executable(fill fill.hip)
target_link_libraries(fill PRIVATE hip::device)

find_package(hipblas REQUIRED)
add_executable(dot dot.c)
target_link_libraries(dot PRIVATE CUDA::cublas)
add_executable(hip_dot dot.c)
target_link_libraries(hip_dot PRIVATE roc::hipblas)

if(NOT hip-lang_VERSION VERSION_GREATER 6)
    message(FATAL_ERROR "hip-lang has no version")
endif()
list(APPEND CMAKE_MODULE_PATH $ENV{HIP_PATH}/cmake)
find_package(HIP MODULE REQUIRED)
hip_add_executable(older_fill fill.hip HIPCC_OPTIONS -O1)
