# A user's project with no C: the example, and the example again with its kernels in a library that is exported.
cmake_minimum_required(VERSION 3.22)
project(plates Fortran)
add_subdirectory(plate)

find_package(Gridwork REQUIRED)
add_library(plate_kernels SHARED)
gridwork_add_kernels(plate_kernels plate/plate.gw.c OPTIONS --no-vector --no-check)
add_executable(second plate/main.f90)
target_link_libraries(second plate_kernels)
install(TARGETS plate_kernels EXPORT plates)
install(EXPORT plates DESTINATION lib/cmake)
export(EXPORT plates)
