/* Runs a fuzz target on each file named. */
#include "fuzz.h"

int main(int argc, char **argv)
{
    static uint8_t data[1 << 20];
    HOLDS(argc > 1);
    for (int i = 1; i < argc; i++) {
        puts(argv[i]);
        fflush(stdout);
        FILE *const file = fopen(argv[i], "rb");
        HOLDS(file);
        const size_t size = fread(data, 1, sizeof data, file);
        HOLDS(feof(file));
        fclose(file);
        LLVMFuzzerTestOneInput(data, size);
    }
    return EXIT_SUCCESS;
}
