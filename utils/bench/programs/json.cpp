// nlohmann/json: parses documents into trees, copies and compares them, and writes them out.
#include "json_text.h"

#include <nlohmann/json.hpp>

static void run(int rounds) {
    std::string text;
    for (int round = 0; round < rounds; round++) {
        if (round % 4 == 0) {
            text.clear();
            append_json(text, 6);
        }
        nlohmann::json document = nlohmann::json::parse(text), copy = document;
        checksum_add(copy == document);
        checksum_add(document.dump(round % 2 ? 2 : -1).size());
    }
}
