// PEGTL: a recursive-descent parser made of templates, on the grammars of JSON and of URIs.
#include "json_text.h"

#include <tao/pegtl.hpp>
#include <tao/pegtl/contrib/json.hpp>
#include <tao/pegtl/contrib/uri.hpp>

namespace peg = tao::pegtl;

struct measure {
    template <typename Input> static void apply(const Input &input) {
        checksum_add(input.size());
    }
};

template <typename Rule> struct action : peg::nothing<Rule> {};
template <> struct action<peg::json::number> : measure {};
template <> struct action<peg::json::key> : measure {};
template <> struct action<peg::uri::host> : measure {};
template <> struct action<peg::uri::segment> : measure {};

static std::string make_links() {
    std::string text;
    for (int i = 0; i < 500; i++) {
        text += random_below(4) ? "https://" : "ftp://guest@";
        text += random_below(8) ? std::string(random_word()) + ".example" : "192.0.2.17:8080";
        for (unsigned segments = 1 + random_below(5); segments; segments--)
            text.append("/").append(random_word());
        if (random_below(2))
            text.append("?q=").append(random_word()).append("%20").append(random_word());
        text += '\n';
    }
    return text;
}

static void run(int rounds) {
    using links = peg::until<peg::eof, peg::uri::URI, peg::eol>;
    std::string json, uris;
    for (int round = 0; round < rounds; round++) {
        if (round % 32 == 0) {
            json.clear();
            append_json(json, 6);
            uris = make_links();
        }
        checksum_add(peg::parse<peg::json::text, action>(peg::memory_input(json, "json")));
        checksum_add(peg::parse<links, action>(peg::memory_input(uris, "links")));
    }
}
