/* Finds the edges in a photograph, and says what ran where. */
#include "edges.gw.h"
#include "example.h"
#include "picture.h"

#include <getopt.h>
#include <gridwork/descriptor.h>
#include <sys/stat.h>

enum { KERNELS = 6 };

static const char usage[] =
    "Usage: edges [-o OUTPUT.png] [IMAGE]\n"
    "Finds the edges in a PNG or JPEG picture, or in one that it draws, and writes them to\n"
    "edges.png. GW_DEVICE picks the device, as in: GW_DEVICE=cpu edges photo.jpg\n";

/* The launches so far, each between two events. */
typedef struct timeline {
    gw_queue *queue;
    struct step {
        const gw_kernel *kernel;
        gw_launch launch;
        gw_event *start, *end;
    } steps[KERNELS];
    int count;
} timeline;

static gw_event *mark(gw_queue *queue)
{
    gw_event *event = gw_event_create(gw_queue_device(queue));
    gw_event_record(queue, event);
    return event;
}

#define TIMED_LAUNCH(line, name, shape, ...)                                     \
    do {                                                                         \
        struct step *step = &(line)->steps[(line)->count++];                     \
        *step = (struct step){&name##_kernel, shape, mark((line)->queue), NULL}; \
        name##_launch((line)->queue, shape, __VA_ARGS__);                        \
        step->end = mark((line)->queue);                                         \
    } while (0)

/* Returns one level for each pixel, in host memory. */
static uint8_t *find_edges(timeline *line, const picture *source)
{
    gw_queue *queue = line->queue;
    const int width = source->width, height = source->height;
    const size_t pixels = (size_t)width * (size_t)height;
    uint8_t *rgba = upload(queue, source->rgba, pixels, 4);
    uint8_t *levels = device_array(queue, pixels, sizeof *levels);
    uint16_t *blurred = device_array(queue, pixels, sizeof *blurred);
    int *histogram = device_array(queue, LEVELS, sizeof *histogram);
    uint8_t *curve = device_array(queue, LEVELS, sizeof *curve);
    gw_fill(queue, histogram, 0, LEVELS * sizeof *histogram);

    const gw_launch each_pixel = {.global_size = GW_DIM(width, height)};
    const gw_launch whole_tiles = {.min_global_size = GW_DIM(width, height)};
    const gw_launch counting = {.num_groups = GW_DIM(divide_up((uint32_t)pixels, PIXELS_PER_COUNTING_GROUP))};
    const gw_launch one_group = {.num_groups = GW_DIM(1)}, in_a_line = {.global_size = GW_DIM(pixels)};
    TIMED_LAUNCH(line, grey, each_pixel, rgba, source->layout, width, levels);
    TIMED_LAUNCH(line, blur, whole_tiles, levels, width, height, blurred);
    TIMED_LAUNCH(line, sobel, each_pixel, blurred, width, height, levels);
    TIMED_LAUNCH(line, count_levels, counting, levels, (int)pixels, histogram);
    TIMED_LAUNCH(line, make_curve, one_group, histogram, curve);
    TIMED_LAUNCH(line, equalise, in_a_line, curve, levels);

    uint8_t *result = download(queue, levels, pixels, sizeof *result);
    gw_free(rgba), gw_free(levels), gw_free(blurred), gw_free(histogram), gw_free(curve);
    return result;
}

static void print_device(const gw_queue *queue)
{
    const gw_device_info device = device_of(queue);
    printf("Device:   %s (%s, %s, %u processors)\n", device.name, device.product, device.target,
           device.processors);
    const gw_module *module = grey_kernel.module;
    fputs("GPU code:", stdout);
    for (uint32_t i = 0; i < module->image_count; i++) printf(" %s", module->images[i].target);
    puts(module->image_count ? "" : " none in this build");
}

static void print_step(const gw_queue *queue, const struct step *step)
{
    gw_plan plan;
    double seconds = 0;
    must(gw_plan_launch(step->kernel, gw_queue_device(queue), step->launch, &plan));
    must(gw_event_elapsed(step->start, step->end, &seconds));
    printf("  %-13s %9.3f ms  %s engine, %u x %u groups of %u x %u\n", step->kernel->name, seconds * 1e3,
           plan.engine, plan.num_groups[0], plan.num_groups[1], plan.group_size[0], plan.group_size[1]);
}

static bool same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *output = "edges.png";
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        if (option == 'o') {
            output = optarg;
            continue;
        }
        fputs(usage, option == 'h' ? stdout : stderr);
        return option == 'h' ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    const char *input = argv[optind];
    if (input && argv[optind + 1]) fail("give one picture at a time; -o names the output");
    if (input && same_file(input, output))
        fail("the output '%s' would overwrite the input; name another", output);

    timeline line = {.queue = open_queue()};
    const picture source = input ? read_picture(input) : draw_picture();
    printf("Picture:  %s, %d x %d\n", input ? input : "drawn here", source.width, source.height);
    print_device(line.queue);
    uint8_t *levels = find_edges(&line, &source);
    for (int i = 0; i < line.count; i++) {
        print_step(line.queue, &line.steps[i]);
        gw_event_destroy(line.steps[i].start), gw_event_destroy(line.steps[i].end);
    }
    write_grey_png(output, levels, source.width, source.height);
    printf("Wrote %s\n", output);

    free(levels), free(source.rgba), gw_queue_destroy(line.queue);
    return EXIT_SUCCESS;
}
