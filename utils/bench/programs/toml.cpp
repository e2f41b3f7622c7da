// toml11: parses configuration files, with many small allocations and copies.
#include "workload.h"

#include <sstream>
#include <toml/parser.hpp>

static std::string make_settings() {
    std::ostringstream text;
    for (int table = 0; table < 10; table++) {
        text << "# About " << random_word() << "\n[" << random_word() << table << "]\n";
        for (unsigned key = 3 + random_below(8); key; key--) {
            text << random_word() << '_' << key << " = ";
            unsigned kind = random_below(8), number = random_below(10000);
            if (kind < 3)
                text << '"' << random_word() << ' ' << random_word() << "\"\n";
            else if (kind < 6)
                text << number << (kind == 5 ? ".25\n" : "\n");
            else if (kind == 6)
                text << '[' << number << ", " << number / 3 << ", 7]\n";
            else
                text << (number % 2 ? "true\n" : "2021-03-04T05:06:07Z\n");
        }
    }
    return text.str();
}

static void run(int rounds) {
    for (int round = 0; round < rounds; round++) {
        std::istringstream text(make_settings());
        toml::value settings = toml::parse(text);
        for (const auto &table : settings.as_table())
            checksum_add(table.second.size());
    }
}
