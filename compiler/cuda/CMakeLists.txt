add_library(gwcc_programs OBJECT compile.c descriptions.c device_module.c dialect.c direct_calls.c front_end.c
                                 globals.c host_module.c lowering.c places.c retarget.c ../gpu/linker.c)
target_include_directories(gwcc_programs SYSTEM PRIVATE ${GW_LLVM_INCLUDE_DIR})
target_include_directories(gwcc_programs PRIVATE ../cpu/vectorizer)
target_link_libraries(gwcc_programs PRIVATE gwcc_common)
add_subdirectory(driver)
