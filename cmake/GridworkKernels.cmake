# gridwork_add_kernels(TARGET [OPTIONS gwcc-flag...] FILE...)
#
# Compiles each kernel file with gwcc, using TARGET's include folders, definitions and compiler flags, and adds
# the result to TARGET, whose sources can then include "NAME.gw.h". Links Gridwork::gridwork. Files are told from
# flags by their ending, so they may stand before or after OPTIONS. Call it in the folder that defines TARGET.
# To build one file twice, or two of one name, give them a --prefix each, and include "PREFIXNAME.gw.h".
# The variables GW_KERNEL_BACKENDS and GW_CPU_ISAS are defaults for --backends and --isa. A cross build names a
# gwcc that runs on the host in GW_HOST_GWCC. TARGET's property GRIDWORK_HEADERS lists the headers, for install().
# GridworkFortran.cmake says which targets also get a Fortran module for each file.

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/GridworkFortran.cmake")

# The flags that TARGET's C files get, as far as they make sense for a kernel. Holds generator expressions.
function(_gridwork_host_flags target result)
    set(language C)
    if(NOT CMAKE_C_COMPILER_LOADED)
        set(language CXX)
    endif()
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_${language}_FLAGS}")
    set(configurations ${CMAKE_CONFIGURATION_TYPES} ${CMAKE_BUILD_TYPE})
    list(REMOVE_DUPLICATES configurations)
    foreach(configuration IN LISTS configurations)
        string(TOUPPER ${configuration} suffix)
        separate_arguments(more NATIVE_COMMAND "${CMAKE_${language}_FLAGS_${suffix}}")
        list(APPEND flags "$<$<CONFIG:${configuration}>:${more}>")
    endforeach()

    # A target's own options may be meant for another language, or come in pairs, so only known kinds pass.
    set(kinds "^-([DUO]|g[0-3]?$|m[a-z0-9-]*=|f(no-)?(sanitize|omit-frame-pointer|stack-protector)|fvisibility="
              "|f((file|debug)-prefix-map|fp-contract)=|-coverage$|w$|W(no-)?(all|extra|error|shadow|conversion|unused[a-z-]*)$)")
    string(JOIN "" kinds ${kinds})
    if(language STREQUAL CXX)
        set(flags "$<FILTER:${flags},INCLUDE,${kinds}>")
    endif()
    set(visibility "$<TARGET_PROPERTY:${target},${language}_VISIBILITY_PRESET>")
    set(own "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,EXCLUDE,unused-dummy-argument>") # Fortran's
    set(${result} "$<$<CONFIG:Debug>:-O0>" "${flags}" "$<$<BOOL:${visibility}>:-fvisibility=${visibility}>"
                  "$<FILTER:${own},INCLUDE,${kinds}>" PARENT_SCOPE)
endfunction()

# The first file of a name gets NAME.gw.h. Once there are two, each --prefix gives a PREFIXNAME.gw.h.
function(_gridwork_claim_stem target folder options variable)
    set(stem "${${variable}}")
    set(prefix "")
    if(";${options};" MATCHES ".*;--prefix[;=]([^;]*);")
        set(prefix "${CMAKE_MATCH_1}")
    endif()
    string(MAKE_C_IDENTIFIER "_GRIDWORK_PREFIX_OF_${stem}" first_prefix_property)
    get_property(first_prefix TARGET ${target} PROPERTY ${first_prefix_property})
    get_property(stems TARGET ${target} PROPERTY _GRIDWORK_KERNEL_STEMS)
    if(stem IN_LIST stems)
        if(NOT "${first_prefix}${stem}" IN_LIST stems)
            set(header "${folder}/${first_prefix}${stem}.gw.h")
            file(GENERATE OUTPUT "${header}" CONTENT "#include \"${stem}.gw.h\"\n")
            set_property(TARGET ${target} APPEND PROPERTY GRIDWORK_HEADERS "${header}")
            list(APPEND stems "${first_prefix}${stem}")
        endif()
        string(PREPEND stem "${prefix}")
    else()
        set_property(TARGET ${target} PROPERTY ${first_prefix_property} "${prefix}")
    endif()
    if(stem IN_LIST stems)
        message(FATAL_ERROR "gridwork_add_kernels: two kernel files of ${target} would both make ${stem}.gw.h; "
                            "give the later one a --prefix of its own, which its header's name then begins with")
    endif()
    set_property(TARGET ${target} PROPERTY _GRIDWORK_KERNEL_STEMS ${stems} "${stem}")
    set(${variable} "${stem}" PARENT_SCOPE)
endfunction()

# Lists a kernel file in compile_commands.json, by way of the one target of editor/CMakeLists.txt.
function(_gridwork_show_editors target file includes definitions options)
    get_target_property(is_wanted ${target} EXPORT_COMPILE_COMMANDS)
    if(NOT is_wanted OR NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
        return()
    elseif(NOT TARGET gridwork_for_editors)
        add_subdirectory("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/editor" "${CMAKE_BINARY_DIR}/CMakeFiles/gridwork_editor"
                         EXCLUDE_FROM_ALL)
    endif()
    get_property(listed TARGET gridwork_for_editors PROPERTY SOURCES)
    if(file IN_LIST listed)
        return()
    endif()

    get_target_property(folders Gridwork::gridwork INTERFACE_INCLUDE_DIRECTORIES)
    set(language -xc -std=c11 -fms-extensions "-isystem$<JOIN:${folders},;-isystem>")
    if(NOT file MATCHES "\\.c$")
        get_target_property(is_installed Gridwork::gridwork IMPORTED)
        if(NOT is_installed)
            list(APPEND folders "$<TARGET_FILE_DIR:gwcc>/../stand-ins")
        endif()
        set(language -xc++ -std=gnu++17 -w -Wno-narrowing -Wno-register -include gridwork/port/editor.h
                     "-I$<JOIN:${folders},/gridwork/port/include;-I>/gridwork/port/include")
        if(file MATCHES "\\.hip$")
            list(APPEND language -DGW_IMPL_HIP_SPELLING)
        endif()
    endif()
    # Each flag is joined to its value, and gwcc takes a relative folder from where it runs.
    string(REGEX REPLACE ";-([IDU]|isystem);" ";-\\1" options ";${options}")
    string(REGEX REPLACE ";-(I|isystem)([^/$])" ";-\\1${CMAKE_CURRENT_BINARY_DIR}/\\2" options "${options}")
    # By way of a property, as a flag may hold a comma.
    list(LENGTH listed index)
    set_property(TARGET gridwork_for_editors PROPERTY _FLAGS_${index} "-I$<JOIN:${includes},;-I>"
                 "-D$<JOIN:${definitions},;-D>" "${options}")
    set(kinds "([IDU]|isystem|Wno-).|(w|Wall|Wextra)$")
    set(flags "$<FILTER:$<GENEX_EVAL:$<TARGET_PROPERTY:gridwork_for_editors,_FLAGS_${index}>>,INCLUDE,^-(${kinds})>")

    get_target_property(borrowed gridwork_for_editors _LANGUAGE)
    set_property(TARGET gridwork_for_editors APPEND PROPERTY SOURCES "${file}")
    set_source_files_properties("${file}" TARGET_DIRECTORY gridwork_for_editors PROPERTIES LANGUAGE ${borrowed}
                                COMPILE_OPTIONS "${language};-D_DEFAULT_SOURCE;-Wno-unknown-warning-option;${flags}")
    if(NOT EXISTS "${file}")
        set_source_files_properties("${file}" TARGET_DIRECTORY gridwork_for_editors PROPERTIES GENERATED ON)
    endif()
endfunction()

function(_gridwork_add_kernel_file target file options)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(GET file FILENAME name)
    string(REGEX REPLACE "(\\.gw)?\\.[a-z]+$" "" stem "${name}")
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels")
    get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
    if(is_multi_config)
        string(APPEND folder "/$<CONFIG>")
    endif()
    _gridwork_claim_stem(${target} "${folder}" "${options}" stem)
    set(output "${folder}/${stem}.gw")

    set(gwcc Gridwork::gwcc)
    if(GW_HOST_GWCC)
        set(gwcc "${GW_HOST_GWCC}")
    endif()
    set(defaults "")
    if(CMAKE_C_COMPILER_LOADED)
        list(APPEND defaults --cc "${CMAKE_C_COMPILER}")
    endif()
    if(GW_KERNEL_BACKENDS AND NOT options MATCHES "--backends")
        string(REPLACE ";" "," backends "${GW_KERNEL_BACKENDS}")
        list(APPEND defaults --backends ${backends})
    endif()
    if(GW_CPU_ISAS AND NOT options MATCHES "--isa")
        string(REPLACE ";" "," isas "${GW_CPU_ISAS}")
        list(APPEND defaults --isa ${isas})
    endif()
    # A project that finds an installed Gridwork may choose its own GPU targets.
    foreach(vendor cuda hip)
        string(TOUPPER GW_${vendor}_ARCHS variable)
        if(${variable} AND vendor IN_LIST Gridwork_BACKENDS AND NOT options MATCHES "--${vendor}-arch")
            string(REPLACE ";" "," archs "${${variable}}")
            list(APPEND defaults --${vendor}-arch ${archs})
        endif()
    endforeach()
    if(NOT "--" IN_LIST options)
        list(APPEND options --)
    endif()
    _gridwork_host_flags(${target} host_flags)
    set(includes "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,\\.kernels(/[^/]+)?$|^$>")
    set(definitions "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,EXCLUDE,^$>")
    list(FIND options -- separator)
    math(EXPR first_host_flag "${separator} + 1")
    list(SUBLIST options 0 ${first_host_flag} gwcc_options)
    list(APPEND options "")
    list(SUBLIST options ${first_host_flag} -1 own_host_flags)
    _gridwork_show_editors(${target} "${file}" "${includes}" "${definitions}" "${host_flags};${options}")
    set(module "")
    _gridwork_has_fortran(has_fortran)
    if(has_fortran AND NOT options MATCHES "--fortran")
        set(module "${output}.f90")
        list(APPEND defaults --fortran "${module}")
        _gridwork_offer_fortran_module(${target} "${module}")
    endif()

    add_custom_command(
        OUTPUT "${output}.o" "${output}.h" ${module}
        COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}"
        COMMAND ${gwcc} "${file}" -o "${output}.o" --header "${output}.h" -MF "${output}.d" ${defaults}
                ${gwcc_options} "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
                "$<$<NOT:$<STREQUAL:${definitions},>>:-D$<JOIN:${definitions},;-D>>" "${host_flags}"
                ${own_host_flags}
        DEPENDS "${file}" ${gwcc}
        DEPFILE "${output}.d"
        COMMENT "Building kernels ${name}"
        COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${output}.o" "${output}.h")
    set_property(TARGET ${target} APPEND PROPERTY GRIDWORK_HEADERS "${output}.h")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()

function(gridwork_add_kernels target)
    if(NOT TARGET ${target})
        message(FATAL_ERROR "gridwork_add_kernels: '${target}' is not a target")
    endif()
    get_target_property(target_folder ${target} SOURCE_DIR)
    if(NOT target_folder STREQUAL CMAKE_CURRENT_SOURCE_DIR)
        message(FATAL_ERROR "gridwork_add_kernels: call it in ${target_folder}, which defines ${target}")
    endif()
    set(files "")
    set(options "")
    set(in_options FALSE)
    foreach(argument IN LISTS ARGN)
        if(argument STREQUAL "OPTIONS")
            set(in_options TRUE)
        elseif(NOT in_options OR argument MATCHES "^[^-].*\\.(c|cu|hip)$")
            list(APPEND files "${argument}")
        else()
            list(APPEND options "${argument}")
        endif()
    endforeach()
    if(files STREQUAL "")
        message(FATAL_ERROR "gridwork_add_kernels: no kernel file was given for ${target}")
    endif()
    foreach(file IN LISTS files)
        _gridwork_add_kernel_file(${target} "${file}" "${options}")
    endforeach()

    # By property, because a project may use either form of target_link_libraries, and never both.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Gridwork::gridwork m)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Gridwork::gridwork m)
    get_target_property(type ${target} TYPE)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources EXCLUDE REGEX "\\.gw\\.[oh]$")
    if(type STREQUAL OBJECT_LIBRARY)
        message(FATAL_ERROR "gridwork_add_kernels: an OBJECT library cannot pass kernels on; make ${target} STATIC")
    elseif(sources STREQUAL "" AND NOT type STREQUAL EXECUTABLE)
        # With no source of its own, CMake cannot tell which compiler should link the library.
        if(CMAKE_C_COMPILER_LOADED)
            set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE C)
        elseif(CMAKE_Fortran_COMPILER_LOADED AND NOT CMAKE_CXX_COMPILER_LOADED)
            set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE Fortran)
        else()
            set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
        endif()
    endif()
endfunction()

cmake_policy(POP)
