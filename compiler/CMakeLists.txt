# The tests' doubles of the GPU drivers read images with this too, so it needs nothing of support/.
add_library(gwcc_code_object STATIC elf_reader.c gpu/code_object.c)
target_include_directories(gwcc_code_object PUBLIC . gpu)

# The readers (c/, then port/) and the builds (cpu/ and gpu/, then output/) meet only in main.c and this library.
add_library(gwcc_common STATIC host_compilers.c model.c object.c options.c)
target_include_directories(gwcc_common PUBLIC . ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}
                                              ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gwcc_common PUBLIC gwcc_code_object gw_support)

add_library(gwcc_reader STATIC
    c/argument_types.c c/constants.c c/dependent_types.c c/device_rules.c c/host_types.c c/lexer.c
    c/number_types.c c/reader.c c/rewrite.c c/scan.c c/signature.c c/sources.c c/type_list.c c/variants.c
    c/vendor_names.c
    port/device_code.c port/host_code.c port/instances.c port/outline.c port/places.c port/port.c port/probe.c
    port/refusals.c port/selection.c port/variable_uses.c)
target_link_libraries(gwcc_reader PUBLIC gwcc_common)

add_executable(gwcc main.c
    cpu/checked.c cpu/compiler_choice.c cpu/cpu.c cpu/sanitized.c cpu/scalar.c cpu/unit.c cpu/vector.c
    gpu/cuda.c gpu/hip.c gpu/linked.c gpu/masks.c gpu/ptx.c gpu/unit.c
    output/descriptors.c output/fortran.c output/fortran_types.c output/header.c output/output.c output/picker.c)
add_executable(Gridwork::gwcc ALIAS gwcc)
target_link_libraries(gwcc PRIVATE gwcc_reader ${CMAKE_DL_LIBS})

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
include(port/StandIns.cmake)
if(GW_HAVE_LLVM)
    add_subdirectory(cpu/instrument)
    add_subdirectory(cuda)
    target_link_libraries(gwcc PRIVATE gwcc_instrument gwcc_programs gwcc_driver)
endif()
