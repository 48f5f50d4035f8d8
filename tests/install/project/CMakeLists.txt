# A user's project, with kernels of one name in a C++ program and in three shared libraries. It takes Gridwork from
# the project around it, else from GRIDWORK_GIT, else from an install.
cmake_minimum_required(VERSION 3.22)
project(answers C CXX)

if(GRIDWORK_GIT)
    include(FetchContent)
    FetchContent_Declare(Gridwork GIT_REPOSITORY "${GRIDWORK_GIT}" GIT_TAG main)
    FetchContent_MakeAvailable(Gridwork)
    get_property(is_cached CACHE BUILD_SHARED_LIBS PROPERTY VALUE)
    if(is_cached OR TARGET saxpy)
        message(FATAL_ERROR "Gridwork has changed this project's defaults, or builds more than it needs")
    endif()
elseif(NOT TARGET Gridwork::gridwork)
    find_package(Gridwork 0.1 REQUIRED)
endif()

function(add_answer target extra)
    gridwork_add_kernels(${target} answer.gw.c OPTIONS --backends cpu --isa baseline)
    target_compile_definitions(${target} PRIVATE "EXTRA=(0 + ${extra})")
endfunction()

add_library(answer_kernels SHARED) # nothing but kernels
set_target_properties(answer_kernels PROPERTIES C_VISIBILITY_PRESET default)
add_answer(answer_kernels 2)
add_executable(answer_in_c main.c ask.c)
target_compile_definitions(answer_in_c PRIVATE ASK=ask)
target_link_libraries(answer_in_c answer_kernels)

add_executable(answers_in_cxx main.cpp)
add_answer(answers_in_cxx 3)
foreach(extra 4 5)
    add_library(answer_${extra} SHARED ask.c)
    add_answer(answer_${extra} ${extra})
    target_compile_definitions(answer_${extra} PRIVATE ASK=ask_${extra})
    target_link_libraries(answers_in_cxx answer_${extra})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
    get_target_property(headers answer_kernels GRIDWORK_HEADERS)
    install(FILES ${headers} result.h DESTINATION include/answers)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT GRIDWORK_GIT)
    add_executable(app sorted.c)
    target_link_libraries(app Gridwork::algorithms)
endif()

if(PROJECT_IS_TOP_LEVEL AND TARGET Gridwork::command)
    enable_testing()
    gridwork_add_check_test(NAME checked COMMAND answer_in_c "with an argument" OPTIONS --like t4)
endif()
