// The page is a fixed style and script, and the facts as JSON. The script builds every element
// itself and sets users' text only as text. Each member of the facts has an element of its own and
// is parsed when a view first needs it, so a large page opens as fast as a small one.
#include "report/page.h"

#define INCLUDE_ASSET(file) ".incbin \"" PAGE_FOLDER "/" file "\"\n"

// clang-format off
__asm__(".pushsection .rodata\n"
        "page_style:\n"
        INCLUDE_ASSET("style.css")
        ".byte 0\n"
        "page_script:\n"
        INCLUDE_ASSET("state.js")
        INCLUDE_ASSET("labels.js")
        INCLUDE_ASSET("elements.js")
        INCLUDE_ASSET("flame.js")
        INCLUDE_ASSET("code.js")
        INCLUDE_ASSET("data.js")
        INCLUDE_ASSET("types.js")
        INCLUDE_ASSET("summary.js")
        INCLUDE_ASSET("main.js")
        ".byte 0\n"
        ".popsection");
// clang-format on

__attribute__((visibility("hidden"))) extern const char page_style[], page_script[];

static const char head[] =
    "<!DOCTYPE html>\n"
    "<html lang=\"en\">\n"
    "<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<title>Hearth report</title>\n";

// Only a '<' can end a script element, and JSON has them only within strings.
static void put_member(struct buffer *out, const char *key, json_object *value) {
    buffer_printf(out, "<script type=\"application/json\" id=\"facts-%s\">", key);
    const char *rest = json_encode(value, JSON_C_TO_STRING_PLAIN);
    for (const char *bracket; (bracket = strchr(rest, '<')); rest = bracket + 1) {
        buffer_put(out, rest, bracket - rest);
        buffer_put_string(out, "\\u003c");
    }
    buffer_printf(out, "%s</script>\n", rest);
}

void page_write(json_object *facts, const char *title, struct buffer *out) {
    buffer_printf(out, "%s<style>\n%s</style>\n<body>\n", head, page_style);
    buffer_put_string(out, "<noscript>This report needs JavaScript. "
                           "hearth show prints the same facts as text.</noscript>\n");
    SCOPED(json_releasep) json_object *title_value = json_text(title);
    put_member(out, "title", title_value);
    json_object_object_foreach(facts, key, value) put_member(out, key, value);
    buffer_printf(out, "<script>\n%s</script>\n</html>\n", page_script);
}
