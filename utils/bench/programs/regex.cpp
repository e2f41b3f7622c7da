// libstdc++'s regular expressions and containers: picks the fields out of log lines and tallies them.
#include "workload.h"

#include <map>
#include <regex>
#include <string>

static std::string random_line() {
    std::string line = std::to_string(random_below(24)) + ":" + std::to_string(random_below(60));
    line += random_below(4) ? " GET /" : " POST /";
    for (unsigned depth = random_below(4); depth; depth--)
        line += std::string(random_word()) + "/";
    return line + " from " + random_word() + "@" + random_word() + ".example";
}

static void run(int rounds) {
    const std::regex request(R"((\d+):(\d+) (GET|POST) ((?:/[a-z]*)+))");
    const std::regex address(R"((\w+)@(\w+)\.\w+)");
    for (int round = 0; round < rounds; round++) {
        std::map<std::string, int> tally;
        for (int i = 0; i < 100; i++) {
            std::string line = random_line();
            std::smatch match;
            if (std::regex_search(line, match, request))
                tally[match[4]]++;
            if (std::regex_search(line, match, address))
                tally[match[2]]++;
        }
        checksum_add(tally.size() + tally.begin()->second);
    }
}
