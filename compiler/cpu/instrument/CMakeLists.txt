# Each file calls only those after it.
add_library(gwcc_instrument OBJECT instrument.c phases.c marks.c seeds.c accesses.c pins.c states.c objects.c pointers.c)
target_include_directories(gwcc_instrument SYSTEM PRIVATE ${GW_LLVM_INCLUDE_DIR})
target_link_libraries(gwcc_instrument PRIVATE gwcc_common)
