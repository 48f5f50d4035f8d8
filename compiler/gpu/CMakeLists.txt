add_library(gwcc_code_object STATIC code_object.c)
target_include_directories(gwcc_code_object PUBLIC . ..)

add_library(gwcc_gpu STATIC cuda.c formats.c hip.c ptx_shared.c unit.c)
target_link_libraries(gwcc_gpu PUBLIC gwcc_reader PRIVATE gwcc_code_object)
