# Writes the modules' sources, which are all that is installed: a .mod file suits only the compiler that made it.
# cmake/GridworkFortran.cmake builds them in the user's project.

# Fortran has no templates. This repeats the lines of `text` from "!each WHAT" to "!end WHAT" for each pair A=B, with
# A for @FIRST@ and B for @SECOND@.
function(gw_repeat_lines what first second)
    while(text MATCHES "^(.*\n) *!each ${what}\n(.*\n) *!end ${what}\n(.*)$")
        set(text "${CMAKE_MATCH_1}")
        set(lines "${CMAKE_MATCH_2}")
        set(rest "${CMAKE_MATCH_3}")
        foreach(pair IN LISTS ARGN)
            string(REGEX MATCH "(.*)=(.*)" pair ${pair})
            string(REPLACE @${first}@ "${CMAKE_MATCH_1}" copy "${lines}")
            string(REPLACE @${second}@ "${CMAKE_MATCH_2}" copy "${copy}")
            string(APPEND text "${copy}")
        endforeach()
        string(APPEND text "${rest}")
    endwhile()
    set(text "${text}" PARENT_SCOPE)
endfunction()

function(gw_write_fortran_module name)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.f90.in)
    file(READ ${name}.f90.in text)
    gw_repeat_lines(rank RANK AXES 1=: 2=:,: 3=:,:,: 4=:,:,:,: 5=:,:,:,:,: 6=:,:,:,:,:,: 7=:,:,:,:,:,:,:)
    gw_repeat_lines(type NAME TYPE ${ARGN})
    file(CONFIGURE OUTPUT ${name}.f90 CONTENT "@text@" @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gridwork)
endfunction()

set(numbers "int32=integer(c_int32_t)" "int64=integer(c_int64_t)" "float=real(c_float)" "double=real(c_double)")
gw_write_fortran_module(gridwork ${numbers} "int8=integer(c_int8_t)" "int16=integer(c_int16_t)" "bool=logical(c_bool)"
                        "half=type(gw_half)" "bfloat16=type(gw_bfloat16)" "pointer=type(c_ptr)")
gw_write_fortran_module(gridwork_algorithms ${numbers})
_gridwork_add_fortran_targets(${CMAKE_CURRENT_BINARY_DIR})

# Only the example and the tests enable Fortran, each in its own folder. A sanitizer's runtime comes with the C compiler.
if((GW_BUILD_TESTS OR GW_BUILD_EXAMPLES) AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_C_FLAGS MATCHES -fsanitize)
    find_program(GW_GFORTRAN gfortran)
    execute_process(COMMAND ${GW_GFORTRAN} -dumpversion OUTPUT_VARIABLE version)
    if(version VERSION_GREATER_EQUAL 12 AND (GW_FORTRAN OR NOT DEFINED GW_FORTRAN))
        set(CMAKE_Fortran_COMPILER ${GW_GFORTRAN} CACHE FILEPATH "The Fortran compiler")
        set(GW_HAVE_FORTRAN ON PARENT_SCOPE)
    else()
        message(STATUS "Skipping the Fortran example and tests: they need gfortran 12 or newer")
    endif()
endif()
