// stb_truetype: lays out words and rasterises their glyphs, mostly in floating point.
#define STB_TRUETYPE_IMPLEMENTATION
#include "workload.h"

#include <stb/stb_truetype.h>

static const char FONT[] = "/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf";

static void draw(const stbtt_fontinfo *font, const char *word, float scale) {
    for (; *word; word++) {
        int width, height;
        unsigned char *bitmap =
            stbtt_GetCodepointBitmap(font, scale, scale, *word, &width, &height, NULL, NULL);
        checksum_add(bitmap[width * height / 2]);
        checksum_add(stbtt_GetCodepointKernAdvance(font, word[0], word[1]));
        stbtt_FreeBitmap(bitmap, NULL);
    }
}

static void run(int rounds) {
    static unsigned char bytes[1 << 20];
    stbtt_fontinfo font;
    FILE *file = fopen(FONT, "rb");
    if (!file || !fread(bytes, 1, sizeof(bytes), file) || !stbtt_InitFont(&font, bytes, 0)) {
        perror(FONT);
        exit(1);
    }
    fclose(file);
    for (int word = 0; word < 100 * rounds; word++)
        draw(&font, random_word(),
             stbtt_ScaleForPixelHeight(&font, (float)(10 + random_below(30))));
}
