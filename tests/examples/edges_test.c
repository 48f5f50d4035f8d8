/* Runs the edges program, whose path is in EDGES, in a scratch folder. */
#include "edges_reference.h"
#include "test.h"

#include <stb_image.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_BYTES = 1 << 20 };

static char printed[1 << 12];
static uint8_t pixels[MAX_BYTES], rgba[MAX_BYTES], file_bytes[MAX_BYTES];

static int run_edges(const char *device, const char *arguments)
{
    char command[256];
    snprintf(command, sizeof command, "GW_DEVICE=%s \"$EDGES\" %s 2>&1", device, arguments);
    remove("edges.png");
    FILE *pipe = popen(command, "r");
    CHECK(pipe);
    printed[fread(printed, 1, sizeof printed - 1, pipe)] = '\0';
    const int status = pclose(pipe);
    CHECK_MSG(WIFEXITED(status), "%s", printed);
    return WEXITSTATUS(status);
}

static size_t read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    CHECK_MSG(file, "cannot open %s", path);
    const size_t bytes = fread(file_bytes, 1, sizeof file_bytes, file);
    fclose(file);
    return bytes;
}

static void write_file(const char *path, const void *data, size_t bytes)
{
    FILE *file = fopen(path, "wb");
    CHECK_MSG(file, "cannot create %s", path);
    fwrite(data, 1, bytes, file);
    CHECK(fclose(file) == 0);
}

/* Blocks of noise, strong enough to be edges in some places and not in others. */
static void fill_pixels(int width, int height, int channels)
{
    uint64_t state = 7;
    for (int i = 0; i < width * height * channels; i++) {
        const int x = i / channels % width, y = i / channels / width;
        pixels[i] = (uint8_t)((x / 5 + y / 3 + i % channels) % 3 * 70 + (int)(test_random(&state) % 100));
    }
}

static void expand_to_rgba(int count, int channels)
{
    for (int i = 0; i < count; i++) {
        for (int c = 0; c < 3; c++) rgba[4 * i + c] = pixels[channels * i + (channels < 3 ? 0 : c)];
        rgba[4 * i + 3] = channels % 2 ? UINT8_MAX : pixels[channels * i + channels - 1];
    }
}

static void write_png(const char *path, int width, int height, int channels)
{
    fill_pixels(width, height, channels);
    expand_to_rgba(width * height, channels);
    CHECK(stbi_write_png(path, width, height, channels, pixels, 0));
}

static void write_jpeg(const char *path, int width, int height)
{
    fill_pixels(width, height, 3);
    CHECK(stbi_write_jpg(path, width, height, 3, pixels, 90));
}

/* The program makes of its input what plain C makes of `rgba`. */
static void check_on(const char *device, const char *arguments, int width, int height)
{
    CHECK_MSG(run_edges(device, arguments) == 0, "%s", printed);
    int got_width = 0, got_height = 0, channels = 0;
    uint8_t *got = stbi_load("edges.png", &got_width, &got_height, &channels, 0);
    CHECK(got && got_width == width && got_height == height && channels == 1);
    uint8_t *want = reference_edges(rgba, width, height);
    int same = 0;
    while (same < width * height && got[same] == want[same]) same++;
    free(got), free(want);
    CHECK_MSG(same == width * height, "%s on %s: pixel %d of %d x %d differs", arguments, device, same, width,
              height);
}

static void check_on_both_engines(const char *arguments, int width, int height)
{
    check_on("cpu", arguments, width, height);
    CHECK_MSG(!strstr(printed, HAVE_VECTOR_ENGINE ? "scalar engine" : "vector engine"), "%s", printed);
    check_on("cpu,engine=scalar", arguments, width, height);
    CHECK_CONTAINS(printed, "scalar engine");
}

TEST(any_size_matches_plain_c)
{
    static const int sizes[][2] = {{1, 1}, {2, 1}, {1, 37}, {67, 1}, {32, 8}, {33, 9}, {31, 7}, {211, 157}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        write_png("in.png", sizes[i][0], sizes[i][1], 3);
        check_on_both_engines("in.png", sizes[i][0], sizes[i][1]);
    }
}

TEST(grey_and_alpha_match_plain_c)
{
    for (int channels = 1; channels <= 4; channels++) {
        write_png("in.png", 41, 23, channels);
        check_on_both_engines("in.png", 41, 23);
    }
}

/* Two 8-bit channels are laid out like one of 16 bits, so only the header changes; stb ignores its checksum.
 */
TEST(sixteen_bits_match_plain_c)
{
    enum { WIDTH = 41, HEIGHT = 23, DEPTH_OFFSET = 24, COLOUR_TYPE_OFFSET = 25 };
    write_png("in.png", WIDTH, HEIGHT, 2);
    for (int i = 0; i < WIDTH * HEIGHT; i++) rgba[4 * i + 3] = UINT8_MAX;
    const size_t bytes = read_file("in.png");
    file_bytes[DEPTH_OFFSET] = 16;
    file_bytes[COLOUR_TYPE_OFFSET] = 0;
    write_file("in.png", file_bytes, bytes);
    CHECK(stbi_is_16_bit("in.png"));
    check_on_both_engines("in.png", WIDTH, HEIGHT);
}

static void add_orientation(const char *from, const char *to, uint8_t orientation)
{
    /* The start of the image, then an Exif segment whose one directory has one entry. */
    uint8_t start[] = "\xff\xd8\xff\xe1\0\x22"
                      "Exif\0\0MM\0*\0\0\0\x08"
                      "\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0";
    enum { START_BYTES = sizeof start - 1, MARKER_BYTES = 2 };
    *(uint8_t *)memchr(start, '?', START_BYTES) = orientation;
    const size_t bytes = read_file(from) - MARKER_BYTES;
    CHECK(bytes <= MAX_BYTES - START_BYTES);
    memmove(file_bytes + START_BYTES, file_bytes + MARKER_BYTES, bytes);
    memcpy(file_bytes, start, START_BYTES);
    write_file(to, file_bytes, START_BYTES + bytes);
}

TEST(jpegs_are_turned_upright)
{
    /* Exif names the sides of the upright picture on which the stored row 0 and column 0 lie. */
    static const char *const sides[] = {"tl", "tl", "tr", "br", "bl", "lt", "rt", "rb", "lb", "tl"};
    enum { COLUMNS = 37, ROWS = 19 };
    write_jpeg("plain.jpg", COLUMNS, ROWS);
    int ignored = 0;
    uint8_t *stored = stbi_load("plain.jpg", &ignored, &ignored, &ignored, 4);
    CHECK(stored);
    for (uint8_t orientation = 0; orientation <= 9; orientation++) {
        const char *side = sides[orientation];
        const bool turned = side[0] == 'l' || side[0] == 'r';
        const int width = turned ? ROWS : COLUMNS, height = turned ? COLUMNS : ROWS;
        for (int i = 0; i < ROWS * COLUMNS; i++) {
            int x = turned ? i / COLUMNS : i % COLUMNS, y = turned ? i % COLUMNS : i / COLUMNS;
            if (strchr(side, 'r')) x = width - 1 - x;
            if (strchr(side, 'b')) y = height - 1 - y;
            memcpy(rgba + 4 * (size_t)(y * width + x), stored + 4 * (size_t)i, 4);
        }
        add_orientation("plain.jpg", "in.jpg", orientation);
        check_on("cpu", "in.jpg", width, height);
    }
    free(stored);
}

TEST(awkward_names_work)
{
    write_png("-my fot\xc3\xb3 $1.png", 13, 11, 3);
    check_on("cpu", "-- '-my fot\xc3\xb3 $1.png'", 13, 11);
}

TEST(it_draws_a_picture_when_given_none)
{
    CHECK_MSG(run_edges("", "-o drawn.png") == 0, "%s", printed);
    CHECK_CONTAINS(printed, "  equalise ");
    int width = 0, height = 0, channels = 0, lit = 0;
    uint8_t *levels = stbi_load("drawn.png", &width, &height, &channels, 1);
    CHECK(levels);
    for (int i = 0; i < width * height; i++) lit += levels[i] != 0;
    free(levels);
    CHECK(lit > width * height / 100 && lit < width * height / 2);
}

static void check_refused(const char *device, const char *arguments, const char *part)
{
    CHECK_MSG(run_edges(device, arguments) == 1, "%s: %s", arguments, printed);
    CHECK_CONTAINS(printed, part);
    CHECK(access("edges.png", F_OK) != 0);
}

TEST(bad_pictures_are_refused)
{
    check_refused("cpu", "absent.png", "cannot open 'absent.png': No such file");
    check_refused("cpu", ".", "cannot read '.': Is a directory");
    write_file("empty.png", "", 0);
    check_refused("cpu", "empty.png", "cannot decode 'empty.png'");
    write_file("text.jpg", "This is no picture.\n", 20);
    check_refused("cpu", "text.jpg", "cannot decode 'text.jpg'");
    write_png("cut.png", 64, 64, 3);
    write_file("cut.png", file_bytes, read_file("cut.png") / 2);
    check_refused("cpu", "cut.png", "cannot decode 'cut.png'");
    write_jpeg("cut.jpg", 64, 64);
    write_file("cut.jpg", file_bytes, read_file("cut.jpg") / 2);
    check_refused("cpu", "cut.jpg", "cannot decode 'cut.jpg'");
}

TEST(bad_devices_outputs_and_options_are_refused)
{
    write_png("in.png", 5, 5, 3);
    check_refused("abacus", "in.png", "abacus");
    check_refused("cpu", "in.png -o absent/out.png", "cannot write 'absent/out.png': No such file");
    check_refused("cpu", "in.png -o /dev/full", "cannot write '/dev/full': No space");
    check_refused("cpu", "in.png in.png", "one picture at a time");
    check_refused("cpu", "--sharpen", "Usage: edges");
}

TEST(it_never_overwrites_its_input)
{
    write_png("in.png", 9, 9, 3);
    const size_t bytes = read_file("in.png");
    memcpy(pixels, file_bytes, bytes);
    remove("link.png");
    CHECK(symlink("in.png", "link.png") == 0);
    check_refused("cpu", "in.png -o ./in.png", "would overwrite the input");
    check_refused("cpu", "in.png -o link.png", "would overwrite the input");
    CHECK(read_file("in.png") == bytes && memcmp(pixels, file_bytes, bytes) == 0);
}
