# A library that holds nothing but kernels, and a program that launches them.
cmake_minimum_required(VERSION 3.22)
project(answers C)
find_package(Gridwork 0.1 REQUIRED)

add_library(answers SHARED)
gridwork_add_kernels(answers answer.gw.c)
target_include_directories(answers PRIVATE include)
target_compile_definitions(answers PRIVATE "EXTRA=(1 + 1)")

add_executable(program main.c)
target_link_libraries(program answers)
