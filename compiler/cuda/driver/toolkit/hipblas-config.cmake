# find_package(hipblas), for Gridwork's toolkit.
include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake")

if(NOT TARGET roc::hipblas)
    add_library(roc::hipblas INTERFACE IMPORTED)
    set_target_properties(roc::hipblas PROPERTIES INTERFACE_LINK_LIBRARIES "${_hip_root}/lib/libhipblas.so;hip::host")
endif()
foreach(_hip_prefix hipblas HIPBLAS)
    set(${_hip_prefix}_INCLUDE_DIRS "${_hip_root}/include")
    set(${_hip_prefix}_LIBRARIES roc::hipblas)
endforeach()
