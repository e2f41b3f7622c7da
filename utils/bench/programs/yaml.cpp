// yaml-cpp: parses documents in flow style, writes them in block style, and parses those again.
#include "json_text.h"

#include <yaml-cpp/yaml.h>

static YAML::Node in_blocks(const YAML::Node &node) {
    if (!node.IsMap() && !node.IsSequence())
        return YAML::Clone(node);
    YAML::Node copy;
    for (const auto &child : node) {
        if (node.IsMap())
            copy[child.first.as<std::string>()] = in_blocks(child.second);
        else
            copy.push_back(in_blocks(child));
    }
    return copy;
}

static void run(int rounds) {
    while (rounds--) {
        for (int i = 0; i < 10; i++) {
            std::string text;
            append_json(text, 4);
            text = YAML::Dump(in_blocks(YAML::Load(text)));
            checksum_add(text.size() + YAML::Load(text).size());
        }
    }
}
