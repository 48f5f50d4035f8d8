# Builds Gridwork's Fortran modules, and those that gwcc writes, with the project's own Fortran compiler.
#
# Where Fortran is enabled, Gridwork::fortran gives `use gridwork`, and Gridwork::fortran_algorithms gives
# `use gridwork_algorithms`. A target of gridwork_add_kernels gets the first, and `use NAME_gw` for each kernel file, if
# it has Fortran sources or is a library of kernels alone. GW_FORTRAN turns all of this on or off;
# unset, it is on for the compilers that are known to work.

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

function(_gridwork_has_fortran result)
    set(${result} OFF PARENT_SCOPE)
    # A compiler that lacks SELECT RANK or its assumed-rank arrays would break a project that uses none of this.
    if(NOT DEFINED GW_FORTRAN)
        if((CMAKE_Fortran_COMPILER_ID STREQUAL GNU AND CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
           OR (CMAKE_Fortran_COMPILER_ID STREQUAL LLVMFlang AND CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER_EQUAL 19))
            set(GW_FORTRAN ON)
        endif()
    endif()
    if(GW_FORTRAN)
        set(${result} ${CMAKE_Fortran_COMPILER_LOADED} PARENT_SCOPE)
    endif()
endfunction()

# Each library has a folder of its own for its .mod files, so that two may have a module of one name.
function(_gridwork_add_module_library target)
    add_library(${target} STATIC EXCLUDE_FROM_ALL ${ARGN})
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.modules")
    file(MAKE_DIRECTORY "${folder}")
    set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY "${folder}" Fortran_FORMAT FREE
                          POSITION_INDEPENDENT_CODE ON ARCHIVE_OUTPUT_DIRECTORY "${folder}" LINK_LIBRARIES ""
                          INTERFACE_LINK_LIBRARIES "" INCLUDE_DIRECTORIES "")
    target_include_directories(${target} INTERFACE "${folder}")
    if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU) # whatever rules the project's own code keeps to
        target_compile_options(${target} PRIVATE -std=f2018 -ffree-line-length-132 -w)
    elseif(CMAKE_Fortran_COMPILER_ID STREQUAL LLVMFlang AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 20)
        target_compile_options(${target} PRIVATE "SHELL:-mmlir -allow-assumed-rank" -w)
    endif()
endfunction()

# The first call names the folder of the modules' sources. Fortran may be enabled later, or only in some folders.
function(_gridwork_add_fortran_targets)
    if(ARGC)
        set_property(GLOBAL PROPERTY _GRIDWORK_FORTRAN_SOURCES "${ARGV0}")
    endif()
    get_property(sources GLOBAL PROPERTY _GRIDWORK_FORTRAN_SOURCES)
    _gridwork_has_fortran(has_fortran)
    if(NOT has_fortran OR NOT sources OR TARGET Gridwork::fortran)
        return()
    endif()
    # They are imported, so that install(EXPORT) takes a user's library that links one.
    _gridwork_add_module_library(gridwork_fortran "${sources}/gridwork.f90")
    target_link_libraries(gridwork_fortran PUBLIC Gridwork::gridwork)
    add_library(Gridwork::fortran INTERFACE IMPORTED GLOBAL)
    target_link_libraries(Gridwork::fortran INTERFACE gridwork_fortran)
    if(TARGET Gridwork::algorithms)
        _gridwork_add_module_library(gridwork_fortran_algorithms "${sources}/gridwork_algorithms.f90")
        target_link_libraries(gridwork_fortran_algorithms PUBLIC gridwork_fortran PRIVATE Gridwork::algorithms)
        add_library(Gridwork::fortran_algorithms INTERFACE IMPORTED GLOBAL)
        target_link_libraries(Gridwork::fortran_algorithms INTERFACE gridwork_fortran_algorithms)
    endif()
endfunction()

# The target may get its sources later, so the choice waits for the end of its folder.
function(_gridwork_offer_fortran_module target source)
    _gridwork_add_fortran_targets()
    get_property(is_waiting TARGET ${target} PROPERTY _GRIDWORK_FORTRAN_MODULES SET)
    set_property(TARGET ${target} APPEND PROPERTY _GRIDWORK_FORTRAN_MODULES "${source}")
    if(NOT is_waiting)
        cmake_language(EVAL CODE "cmake_language(DEFER CALL _gridwork_add_fortran_modules [[${target}]])")
    endif()
endfunction()

function(_gridwork_add_fortran_modules target)
    get_target_property(type ${target} TYPE)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources EXCLUDE REGEX "\\.(h|gw\\.o)$")
    string(TOLOWER "${sources};" sources)
    if(NOT sources MATCHES "\\.(f|for|fpp|f77|f90|f95|f03|f08|f18)>*;" AND NOT sources STREQUAL ";")
        return()
    endif()
    get_target_property(modules ${target} _GRIDWORK_FORTRAN_MODULES)
    _gridwork_add_module_library(${target}_gw_fortran ${modules})
    target_link_libraries(${target}_gw_fortran PUBLIC Gridwork::fortran)
    # The target's own modules come first, as it may have one called gridwork.
    get_property(own TARGET ${target} PROPERTY Fortran_MODULE_DIRECTORY)
    set(own "${own}")
    cmake_path(ABSOLUTE_PATH own BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    if(NOT own MATCHES "\\$<")
        file(MAKE_DIRECTORY "${own}")
        target_include_directories(${target} PRIVATE "$<$<COMPILE_LANGUAGE:Fortran>:${own}>")
    endif()
    # A library holds the modules' code itself, so an export of it does without the other one.
    if(NOT type STREQUAL EXECUTABLE)
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_gw_fortran>)
    endif()
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
        set_property(TARGET ${target} APPEND PROPERTY ${property}
                     "$<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:${target}_gw_fortran>>"
                     "$<TARGET_NAME_IF_EXISTS:Gridwork::fortran>")
    endforeach()
endfunction()

cmake_policy(POP)
