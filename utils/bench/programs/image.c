// stb_image and stb_image_write: encodes pictures as PNG and as JPEG, and decodes them again.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include "workload.h"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { SIDE = 192, CHANNELS = 3, BYTES = SIDE * SIDE * CHANNELS, DECODINGS = 4 };

static unsigned char pixels[SIDE][SIDE][CHANNELS], file[2 * BYTES];
static int file_size;

// Overlapping rectangles, some of them shaded and some grainy.
static void paint(void) {
    for (int shape = 0; shape < 12; shape++) {
        unsigned left = random_below(SIDE / 2), top = random_below(SIDE / 2);
        unsigned colour = random_below(1 << 24), slope = random_below(3), grain = random_below(3);
        for (unsigned y = top; y < top + SIDE / 2; y++)
            for (unsigned x = left; x < left + SIDE / 2; x++)
                for (int c = 0; c < CHANNELS; c++)
                    pixels[y][x][c] = (colour >> 8 * c) + slope * x + (grain ? 0 : random_below(9));
    }
}

static void append(void *context, void *data, int size) {
    (void)context;
    memcpy(file + file_size, data, size);
    file_size += size;
}

static void decode(void) {
    for (int i = 0; i < DECODINGS; i++) {
        int width, height, channels;
        unsigned char *decoded =
            stbi_load_from_memory(file, file_size, &width, &height, &channels, CHANNELS);
        checksum_add(file_size + decoded[random_below(BYTES)]);
        stbi_image_free(decoded);
    }
    file_size = 0;
}

static void run(int rounds) {
    for (int round = 0; round < rounds; round++) {
        paint();
        stbi_write_png_to_func(append, NULL, SIDE, SIDE, CHANNELS, pixels, 0);
        decode();
        stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, pixels, 85);
        decode();
    }
}
