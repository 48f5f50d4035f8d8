#include <stdio.h>

int ask(void);

int main(void)
{
    printf("answer %d\n", ask());
    return 0;
}
