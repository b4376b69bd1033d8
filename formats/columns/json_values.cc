#include "formats/columns/json_values.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <charconv>

#include "common/errors/error.h"
#include "common/text/text.h"
#include "formats/columns/json_tokens.h"
#include "formats/columns/value_text.h"
#include "formats/values/missing.h"

namespace faro {
namespace {

namespace ondemand = simdjson::ondemand;

// NOLINTNEXTLINE(misc-no-recursion): whatever made the text has limited its depth.
JsonValue ReadTree(ondemand::value value, ondemand::document& document, const char* end) {
  using enum JsonValue::Kind;
  const std::string_view token = json::WithoutLastSpacing(value.raw_json_token());
  if (token == "null") return {kNull, token.substr(0, 0)};
  if (token.starts_with('"')) return {kString, value.get_string()};
  if (!token.starts_with('[') && !token.starts_with('{')) return {kScalar, token};
  JsonValue tree{token[0] == '[' ? kArray : kObject};
  if (tree.kind == kArray) {
    for (auto element : value.get_array())
      tree.members.push_back(ReadTree(element.value(), document, end));
  } else {
    for (auto field : value.get_object()) {
      const std::string_view key = field.unescaped_key();
      tree.members.emplace_back(ReadTree(field.value(), document, end)).key = key;
    }
  }
  const char* next = end;
  if (document.current_location().get(next) != simdjson::SUCCESS) next = end;
  tree.text = json::WithoutLastSpacing({token.data(), next});
  return tree;
}

void AddEscapedBytes(std::string_view bytes, raw::ByteBuilder& json) {
  json.Add('"');
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '\\' && byte != '"') {
      json.Add(byte);
    } else {
      json.Add(fmt::format("\\\\x{:02x}", static_cast<uint8_t>(byte)));
    }
  }
  json.Add('"');
}

}  // namespace

const JsonValue* JsonValue::Find(std::string_view name) const {
  const auto last = std::ranges::find(members.rbegin(), members.rend(), name, &JsonValue::key);
  return kind == Kind::kObject && last != members.rend() ? &*last : nullptr;
}

JsonValue ParseJson(std::string_view padded) try {
  thread_local ondemand::parser parser;
  ondemand::document document =
      parser.iterate(padded.data(), padded.size(), padded.size() + raw::kPadding);
  return ReadTree(document.get_value(), document, padded.data() + padded.size());
} catch (const simdjson::simdjson_error& error) {
  throw FatalError(
      fmt::format("{} is no list, struct or map: {}", raw::Quote(padded), error.what()));
}

std::optional<std::string_view> PlainText(const CellType& type, Cell cell,
                                          raw::ByteBuilder& scratch) {
  if (cell.IsNull()) return std::nullopt;
  std::string_view text = cell.View();
  if (!IsDeclared(type)) {
    text = Trim(text);
    if (text.empty() || IsMissingWord(text)) return std::nullopt;
  }
  if (!type.decimal_comma) return text;
  scratch.Clear();
  char* const copy = scratch.Room(text.size());
  return std::string_view(copy, std::ranges::replace_copy(text, copy, ',', '.').out);
}

void AddJsonString(std::string_view padded, raw::ByteBuilder& json) {
  constexpr std::string_view kBytes = "\"\\\n\r\t";
  constexpr std::string_view kLetters = "\"\\nrt";
  const char* const end = padded.data() + padded.size();
  json.Add('"');
  for (const char* at = padded.data();; ++at) {
    const char* const plain = std::exchange(at, std::min(json::FindSpecial(at, end), end));
    json.Add({plain, at});
    if (at == end) break;
    const size_t known = kBytes.find(*at);
    json.Add(known != std::string_view::npos ? std::string{'\\', kLetters[known]}
                                             : fmt::format("\\u{:04x}", +*at));
  }
  json.Add('"');
}

void AddJsonValue(const CellType& type, Cell cell, raw::ByteBuilder& json) {
  using enum CellKind;
  const CellKind kind = cell.kind != kUnknown ? cell.kind : type.kind;
  if (cell.IsNull()) return json.Add("null");
  if (type.kind == kBytes) return AddEscapedBytes(cell.View(), json);
  if (kind == kText || kind == kUnknown) return AddJsonString(cell.View(), json);
  if (kind == kJson || IsNested(kind)) return json.Add(cell.View());

  std::array<char, kLongestValueText + raw::kPadding> printed;
  thread_local raw::ByteBuilder scratch;
  const std::optional<std::string_view> text =
      type.form == CellForm::kBinary
          ? std::string_view(printed.data(), PrintValue(printed.data(), type, cell.data))
          : PlainText(type, cell, scratch);
  if (!text) {
    json.Add("null");
  } else if (kind == kBool) {
    json.Add(text->starts_with('t') || text->starts_with('T') ? "true" : "false");
  } else if ((IsNumeric(kind) || kind == kDuration) && json::IsNumber(*text)) {
    json.Add(*text);
  } else {
    AddJsonString(*text, json);
  }
}

void AddUnescapedBytes(std::string_view text, raw::ByteBuilder& bytes) {
  while (!text.empty()) {
    auto byte = static_cast<uint8_t>(text[0]);
    const bool is_escape = text.size() >= 4 && text.starts_with("\\x");
    if (is_escape) std::from_chars(text.data() + 2, text.data() + 4, byte, 16);
    bytes.Add(static_cast<char>(byte));
    text.remove_prefix(is_escape ? 4 : 1);
  }
}

void AddListElement(std::string_view text, raw::ByteBuilder& list) {
  char* out = list.Room(2 * text.size());
  for (const char byte : text) {
    if (byte == '|' || byte == '\\') *out++ = '\\';
    *out++ = byte;
  }
  list.Extend(out);
}

}  // namespace faro
