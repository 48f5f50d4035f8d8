#include "answer.gw.h"

#include <cstdio>

extern "C" int ask_4();
extern "C" int ask_5();

int main()
{
    int value = 0;
    gw_queue *const queue = gw_queue_create(gw_device_find(nullptr), nullptr);
    gw_launch launch{};
    launch.global_size = GW_DIM(1);
    answer_launch(queue, launch, &value);
    if (gw_queue_destroy(queue) != GW_OK) std::fprintf(stderr, "%s\n", gw_last_error());
    std::printf("answers %d %d %d\n", value, ask_4(), ask_5());
    return 0;
}
