set(known_backends cuda hip cpu check)
# Relative to the library, in the build tree and in an install.
set(module_folder gridwork)

# A module calls back into the library, so a static library cannot have any.
get_target_property(library_type gridwork TYPE)
if(library_type STREQUAL STATIC_LIBRARY)
    set(GW_STATIC_BACKENDS ON)
    set(GW_STATIC_BACKENDS ON PARENT_SCOPE)
endif()

# Building a program builds the modules that it will load.
add_library(gw_backends INTERFACE)
target_link_libraries(gridwork INTERFACE $<BUILD_INTERFACE:gw_backends>)

# Moves an object library into libgridwork, with what it links.
function(gw_absorb_objects target)
    target_sources(gridwork PRIVATE $<TARGET_OBJECTS:${target}>)
    get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
    foreach(library IN LISTS libraries)
        set(type "")
        if(TARGET ${library})
            get_target_property(type ${library} TYPE)
        endif()
        if(type STREQUAL OBJECT_LIBRARY)
            gw_absorb_objects(${library})
        else()
            target_link_libraries(gridwork PRIVATE ${library})
        endif()
    endforeach()
endfunction()

# gw_add_backend(NAME source...) makes the target gw_backend_NAME, as a module or as part of the library.
# Code that backends share belongs in an OBJECT library. Neither links the target gridwork.
function(gw_add_backend name)
    set(target gw_backend_${name})
    if(GW_STATIC_BACKENDS)
        add_library(${target} OBJECT ${ARGN})
        cmake_language(EVAL CODE "cmake_language(DEFER CALL gw_absorb_objects ${target})")
    else()
        add_library(${target} MODULE ${ARGN})
        set_target_properties(${target} PROPERTIES PREFIX ""
                              LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:gridwork>/${module_folder})
        # By file, because linking the target would make a cycle through gw_backends.
        target_link_libraries(${target} PRIVATE $<TARGET_LINKER_FILE:gridwork>)
        target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
        add_dependencies(${target} gridwork)
        add_dependencies(gw_backends ${target})
        install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/${module_folder})
    endif()
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
endfunction()

if("cuda" IN_LIST GW_BACKENDS OR "hip" IN_LIST GW_BACKENDS)
    add_subdirectory(gpu)
endif()
if("cpu" IN_LIST GW_BACKENDS)
    add_subdirectory(scalar)
endif()

set(backend_list "")
foreach(name IN LISTS known_backends)
    if(name IN_LIST GW_BACKENDS OR (name STREQUAL check AND "cpu" IN_LIST GW_BACKENDS))
        add_subdirectory(${name})
    endif()
    if(NOT TARGET gw_backend_${name})
        string(APPEND backend_list " NOT_BUILT(${name})")
    elseif(GW_STATIC_BACKENDS)
        string(APPEND backend_list " LINKED(${name})")
    else()
        string(APPEND backend_list " MODULE(${name})")
    endif()
endforeach()

file(CONFIGURE OUTPUT generated/backend_list.h @ONLY CONTENT [[
#define GW_MODULE_FOLDER "@module_folder@"
#define GW_BACKEND_LIST(LINKED, MODULE, NOT_BUILT)@backend_list@
]])
target_include_directories(gridwork PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
