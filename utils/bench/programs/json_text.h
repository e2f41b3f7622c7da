// Makes up a JSON document.
#pragma once

#include "workload.h"

#include <string>

static void append_json(std::string &text, int depth) {
    unsigned kind = depth > 3 ? random_below(2) : random_below(depth ? 12 : 10) + (depth ? 0 : 2);
    if (kind < 2) {
        text += kind ? '[' : '{';
        for (unsigned i = 0, count = 2 + random_below(10); i < count; i++) {
            text += i ? ",\n  " : "";
            if (!kind)
                text.append("\"").append(random_word()).append(std::to_string(i)).append("\": ");
            append_json(text, depth - 1);
        }
        text += kind ? ']' : '}';
    } else if (kind < 7) {
        text += '"';
        for (unsigned words = 1 + random_below(4); words; words--)
            text.append(random_word()).append(random_below(20) ? " " : "\\n\\u00e9");
        text += '"';
    } else if (kind < 11) {
        text += std::to_string(random_below(100000));
        if (kind == 10)
            text.append(".").append(std::to_string(random_below(1000)));
    } else {
        text += random_below(3) ? "true" : "null";
    }
}
