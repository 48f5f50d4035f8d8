# All that reads the user's text, and runs no compiler.
add_library(gwcc_reader STATIC model.c output/header.c
    c/dead_branches.c c/declarators.c c/device_rules.c c/lexer.c c/scan.c c/signature.c
    port/device_code.c port/instances.c port/outline.c port/places.c port/refusals.c port/selection.c
    port/variable_uses.c)
target_include_directories(gwcc_reader PUBLIC . ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gwcc_reader PUBLIC gw_support)
add_subdirectory(gpu)

add_executable(gwcc main.c host_compilers.c object.c options.c
    c/argument_types.c c/constants.c c/layout_checks.c c/number_types.c c/rewrite.c c/sources.c c/variants.c
    c/vendor_names.c port/port.c port/probe.c cpu/checked.c cpu/compiler_choice.c cpu/cpu.c output/descriptors.c)
add_executable(Gridwork::gwcc ALIAS gwcc)
target_include_directories(gwcc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gwcc PRIVATE gwcc_gpu gwcc_reader)

# The LLVM that was found is the host's.
if(CMAKE_CROSSCOMPILING)
    set(GW_HAVE_LLVM OFF)
endif()
set(clang "")
if(GW_HAVE_LLVM)
    set(clang ${GW_CLANG})
    add_subdirectory(cpu/vectorizer)
    target_link_libraries(gwcc PRIVATE gw_vectorizer)
endif()

list(JOIN GW_BACKENDS "," backends)
list(JOIN GW_CUDA_ARCHS "," cuda_archs)
list(JOIN GW_HIP_ARCHS "," hip_archs)
file(RELATIVE_PATH installed_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(gwcc_config.h.in gwcc_config.h @ONLY ESCAPE_QUOTES)

# gwcc finds Gridwork's headers from its own place, in the build tree as in an install.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
    add_custom_command(TARGET gwcc POST_BUILD VERBATIM
                       COMMAND ${CMAKE_COMMAND} -E make_directory $<TARGET_FILE_DIR:gwcc>/../include
                       COMMAND ${CMAKE_COMMAND} -E create_symlink ${PROJECT_SOURCE_DIR}/include/gridwork
                               $<TARGET_FILE_DIR:gwcc>/../include/gridwork)
endif()
