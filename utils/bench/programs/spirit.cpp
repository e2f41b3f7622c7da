// Boost.Spirit: parses small programs into trees of variants, and evaluates them.
#include "workload.h"

#include <boost/fusion/include/adapt_struct.hpp>
#include <boost/spirit/include/qi.hpp>
#include <map>

namespace qi = boost::spirit::qi;

struct chain;
using operand = boost::variant<unsigned, std::string, boost::recursive_wrapper<chain>>;

struct step {
    char symbol;
    operand right;
};

struct chain {
    operand first;
    std::vector<step> rest;
};

struct assignment {
    std::string name;
    chain value;
};

BOOST_FUSION_ADAPT_STRUCT(step, symbol, right)
BOOST_FUSION_ADAPT_STRUCT(chain, first, rest)
BOOST_FUSION_ADAPT_STRUCT(assignment, name, value)

struct machine {
    std::map<std::string, unsigned> variables;

    unsigned operator()(unsigned number) {
        return number;
    }
    unsigned operator()(const std::string &name) {
        return variables[name];
    }
    unsigned operator()(const chain &steps) {
        unsigned value = boost::apply_visitor(*this, steps.first);
        for (const step &next : steps.rest) {
            unsigned right = boost::apply_visitor(*this, next.right);
            value = next.symbol == '+'   ? value + right
                    : next.symbol == '-' ? value - right
                    : next.symbol == '*' ? value * right
                                         : value / (right | 1);
        }
        return value;
    }
};

static void append_expression(std::string &text, int depth) {
    for (unsigned terms = 1 + random_below(4); terms--;) {
        if (depth && !random_below(4)) {
            text += '(';
            append_expression(text, depth - 1);
            text += ')';
        } else {
            text += random_below(2) ? random_word() : std::to_string(random_below(5000));
        }
        if (terms)
            text.append({' ', "+-*/"[random_below(4)], ' '});
    }
}

template <typename Result>
using rule = qi::rule<std::string::const_iterator, Result(), qi::ascii::space_type>;

static void run(int rounds) {
    rule<std::string> name = qi::lexeme[qi::ascii::alpha >> *qi::ascii::alnum];
    rule<chain> sum, product;
    rule<operand> factor;
    factor = qi::uint_ | name | ('(' >> sum >> ')');
    product = factor >> *(qi::char_("*/") >> factor);
    sum = product >> *(qi::char_("+-") >> product);
    rule<assignment> statement = name >> '=' >> sum >> ';';

    std::string text;
    for (int round = 0; round < rounds; round++) {
        if (round % 8 == 0)
            text.clear();
        while (text.size() < 10000) {
            append_expression(text.append(random_word()).append(" = "), 3);
            text += ";\n";
        }
        std::vector<assignment> program;
        auto at = text.cbegin();
        if (!qi::phrase_parse(at, text.cend(), *statement >> qi::eoi, qi::ascii::space, program))
            exit(1);
        machine state;
        for (const assignment &line : program)
            checksum_add(state.variables[line.name] = state(line.value));
    }
}
