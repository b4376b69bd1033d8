#include "formats/columns/type_json.h"

#include <fmt/format.h>

#include <charconv>

#include "common/errors/error.h"
#include "formats/columns/json_values.h"

namespace faro {
namespace {

// Names and categories need not be UTF-8, so every text is written as bytes are.
void AddTypeText(const std::string& text, raw::ByteBuilder& json) {
  AddJsonValue({CellKind::kBytes}, Cell::OfText(text), json);
}

std::string TypeTextOf(const JsonValue& value) {
  raw::ByteBuilder bytes;
  AddUnescapedBytes(value.text, bytes);
  return std::string(bytes.View());
}

// NOLINTBEGIN(misc-no-recursion): types are trees.
void AddType(const CellType& type, raw::ByteBuilder& json) {
  json.Add(fmt::format(
      R"({{"kind":{},"form":{},"size":{},"is_unsigned":{},"precision":{},"places":{},"is_ordered":{})",
      static_cast<int>(type.kind), static_cast<int>(type.form), type.size, type.is_unsigned,
      type.precision, type.places, type.is_ordered));
  for (const auto& [key, text] : {std::pair("zone", &type.zone), std::pair("name", &type.name),
                                  std::pair("arrow_field", &type.arrow_field)}) {
    json.Add(fmt::format(R"(,"{}":)", key));
    AddTypeText(*text, json);
  }
  const auto add_list = [&](std::string_view key, const auto& items, auto add) {
    json.Add(fmt::format(R"(,"{}":[)", key));
    for (const auto& item : items) {
      if (&item != items.data()) json.Add(',');
      add(item, json);
    }
    json.Add(']');
  };
  add_list("categories", type.categories, AddTypeText);
  add_list("children", type.children, AddType);
  json.Add('}');
}

CellType TypeOfTree(const JsonValue& tree) {
  const auto member = [&](std::string_view key) -> const JsonValue& {
    const JsonValue* const found = tree.Find(key);
    if (found == nullptr) throw FatalError(fmt::format("a column's type has no {}", key));
    return *found;
  };
  const auto number = [&](std::string_view key, auto most) {
    uint8_t value = 0;
    std::from_chars(member(key).text.begin(), member(key).text.end(), value);
    return static_cast<decltype(most)>(std::min(value, static_cast<uint8_t>(most)));
  };
  CellType type{.kind = number("kind", CellKind::kRow),
                .form = number("form", CellForm::kBinary),
                .size = number("size", uint8_t{UINT8_MAX}),
                .is_unsigned = member("is_unsigned").text == "true",
                .precision = number("precision", kMostPrecision),
                .places = number("places", kMostPrecision),
                .zone = TypeTextOf(member("zone")),
                .is_ordered = member("is_ordered").text == "true",
                .name = TypeTextOf(member("name")),
                .arrow_field = TypeTextOf(member("arrow_field"))};
  for (const JsonValue& category : member("categories").members)
    type.categories.push_back(TypeTextOf(category));
  for (const JsonValue& child : member("children").members)
    type.children.push_back(TypeOfTree(child));
  return type;
}
// NOLINTEND(misc-no-recursion)

}  // namespace

std::string TypeAsJson(const CellType& type) {
  raw::ByteBuilder json;
  AddType(type, json);
  return std::string(json.View());
}

CellType TypeFromJson(std::string_view json) { return TypeOfTree(ParseJson(json)); }

}  // namespace faro
