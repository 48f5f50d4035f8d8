#include "picture.h"

#include "example.h"

#include <errno.h>
#include <libexif/exif-data.h>
#include <math.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <string.h>

/* Cameras store pixels as the sensor saw them, and note in this tag how to turn them. 1 is upright. */
static int exif_orientation(const char *path)
{
    ExifData *data = exif_data_new_from_file(path);
    if (!data) return 1;
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const bool is_valid = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort);
    const int orientation = is_valid ? exif_get_short(entry->data, exif_data_get_byte_order(data)) : 1;
    exif_data_unref(data);
    return orientation;
}

static picture upright(uint8_t *rgba, int columns, int rows, int orientation)
{
    const int last_column = columns - 1, last_row = (rows - 1) * columns, last = last_row + last_column;
    switch (orientation) {
    case 2: return (picture){rgba, columns, rows, {last_column, -1, columns}};
    case 3: return (picture){rgba, columns, rows, {last, -1, -columns}};
    case 4: return (picture){rgba, columns, rows, {last_row, 1, -columns}};
    case 5: return (picture){rgba, rows, columns, {0, columns, 1}};
    case 6: return (picture){rgba, rows, columns, {last_row, -columns, 1}};
    case 7: return (picture){rgba, rows, columns, {last, -columns, -1}};
    case 8: return (picture){rgba, rows, columns, {last_column, columns, -1}};
    default: return (picture){rgba, columns, rows, {0, 1, columns}};
    }
}

picture read_picture(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) fail("cannot open '%s': %s", path, strerror(errno));
    int columns = 0, rows = 0;
    uint8_t *rgba = stbi_load_from_file(file, &columns, &rows, NULL, STBI_rgb_alpha);
    if (ferror(file)) fail("cannot read '%s': %s", path, strerror(errno));
    fclose(file);
    /* stbi_failure_reason() can be about another format: a cut JPEG gives "bad png sig". */
    if (!rgba) fail("cannot decode '%s': it is damaged, too large, or neither PNG nor JPEG", path);
    return upright(rgba, columns, rows, exif_orientation(path));
}

/* A flower above a chequered floor. */
static uint32_t scene_colour(double x, double y)
{
    const double radius = hypot(x, y + 0.2), angle = atan2(y + 0.2, x);
    if (radius < 0.12) return 0x502800;
    if (radius < 0.30 + 0.08 * cos(7 * angle)) return 0xf08020;
    if (radius < 0.50 + 0.14 * cos(14 * angle)) return 0xffe060;
    if (y > 0 && y < 0.8 && fabs(x - 0.05 * sin(6 * y)) < 0.02) return 0x104018;
    if (y < 0.4) return 0x305090;
    const double depth = 1 / (y - 0.2);
    return sin(8 * x * depth) * sin(8 * depth) > 0 ? 0xc0c0b0 : 0x707068;
}

picture draw_picture(void)
{
    enum { WIDTH = 1200, HEIGHT = 800 };
    uint8_t *rgba = host_array((size_t)WIDTH * HEIGHT, 4), *next = rgba;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const uint32_t colour =
                scene_colour((2 * x - WIDTH) / (double)HEIGHT, (2 * y - HEIGHT) / (double)HEIGHT);
            for (int shift = 16; shift >= 0; shift -= 8) *next++ = (uint8_t)(colour >> shift);
            *next++ = UINT8_MAX;
        }
    return upright(rgba, WIDTH, HEIGHT, 1);
}

static void write_bytes(void *file, void *data, int bytes)
{
    fwrite(data, 1, (size_t)bytes, file);
}

/* Not stbi_write_png, which reports success on a full disk. */
void write_grey_png(const char *path, const uint8_t *levels, int width, int height)
{
    FILE *file = fopen(path, "wb");
    if (!file || !stbi_write_png_to_func(write_bytes, file, width, height, 1, levels, width) ||
        ferror(file) || fclose(file) != 0)
        fail("cannot write '%s': %s", path, strerror(errno));
}
