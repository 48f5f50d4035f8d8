gw_add_backend(cuda cuda.c)
target_include_directories(gw_backend_cuda SYSTEM PRIVATE ${GW_CUDA_INCLUDE_DIR})
target_link_libraries(gw_backend_cuda PRIVATE gw_gpu_backend)
