// Valijson: checks orders against a JSON schema, through visitors and adapters that are templates.
#include "workload.h"

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

using nlohmann::json;

static const char SCHEMA[] = R"({
  "type": "object", "required": ["id", "customer", "items"], "additionalProperties": false,
  "properties": {
    "id": {"type": "integer", "minimum": 1},
    "note": {"anyOf": [{"type": "null"}, {"type": "string", "maxLength": 11}]},
    "customer": {"type": "object", "required": ["name"], "properties": {
      "name": {"type": "string", "minLength": 3},
      "level": {"enum": ["amber", "granite", "ink", 0, 1, 2]}}},
    "items": {"type": "array", "minItems": 1, "items": {
      "type": "object", "required": ["name", "price"], "properties": {
        "name": {"type": "string"},
        "price": {"oneOf": [{"type": "integer", "multipleOf": 5}, {"type": "number", "maximum": 4}]},
        "tags": {"type": "array", "uniqueItems": true, "items": {"type": "string"}}}}}}})";

static json random_order() {
    json order = {{"id", random_below(200)}, {"customer", {{"name", random_word()}}}};
    order["customer"]["level"] = random_below(9) ? json(random_below(3)) : json(random_word());
    order["note"] = random_below(2) ? json(random_word()) : json();
    for (unsigned count = 1 + random_below(6); count; count--) {
        json item = {{"name", random_word()}, {"price", 5 + 5 * random_below(100)}};
        for (unsigned tags = random_below(3); tags; tags--)
            item["tags"].push_back(random_word());
        order["items"].push_back(item);
    }
    return order;
}

static void run(int rounds) {
    using adapter = valijson::adapters::NlohmannJsonAdapter;
    valijson::Schema schema;
    valijson::SchemaParser().populateSchema(adapter(json::parse(SCHEMA)), schema);
    std::vector<json> orders(200);
    valijson::Validator validator;
    for (int round = 0; round < rounds; round++) {
        if (round % 16 == 0)
            std::generate(orders.begin(), orders.end(), random_order);
        for (const json &order : orders) {
            valijson::ValidationResults results;
            checksum_add(
                validator.validate(schema, adapter(order), round % 2 ? &results : nullptr));
            checksum_add(results.numErrors());
        }
    }
}
