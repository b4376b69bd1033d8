#include "formats/json/object_parser.h"

#include <faro/detail/describe.h>
#include <faro/errors.h>
#include <faro/raw/records.h>
#include <fmt/format.h>
#include <simdjson.h>

#include "formats/columns/json_tokens.h"

namespace faro::json {
namespace {

namespace ondemand = simdjson::ondemand;
using enum Member::Kind;

static_assert(simdjson::SIMDJSON_PADDING <= raw::kPadding);

bool IsScalar(std::string_view token) {
  return token == "true" || token == "false" || token == "NaN" || token == "Infinity" ||
         token == "-Infinity" || IsNumber(token);
}

std::string Explain(simdjson::error_code error) {
  switch (error) {
    case simdjson::UTF8_ERROR:
      return "it is not UTF-8; name the file's encoding with --encoding";
    case simdjson::UNCLOSED_STRING:
      return "a string is never closed";
    case simdjson::UNESCAPED_CHARS:
      return "a string holds a tab or another control byte";
    case simdjson::STRING_ERROR:
      return "a string has a wrong escape";
    default:
      return "a bracket, a comma, a colon or a name's quotes are missing or out of place";
  }
}

}  // namespace

class ObjectParser::Walk {
 public:
  void Parse(std::string_view line, const Visit& visit) {
    visit_ = &visit;
    route_.clear();
    document_ = parser_.iterate(line.data(), line.size(), line.size() + raw::kPadding);
    const std::string_view text = WithoutLastSpacing(line.substr(line.find_first_not_of(kSpacing)));
    if (!text.starts_with('{')) throw BadRecord("the line is not a JSON object");
    if (!text.ends_with('}')) throw BadRecord("the line ends before its JSON object does");
    Members(document_.get_object(), 1, true);
    if (document_.current_location().error() == simdjson::SUCCESS)
      throw BadRecord("the line goes on after its JSON object");
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): the depth is limited.
  void Members(ondemand::object object, size_t depth, bool visits) {
    const size_t parent = route_.size();
    for (auto field : object) {
      const std::string_view key = field.unescaped_key();
      if (visits) {
        if (key.find('\0') != std::string_view::npos) throw BadRecord("a field's name holds a NUL");
        route_.append(1, '\0').append(key);
      }
      Value(field.value(), depth, visits);
      route_.resize(parent);
    }
  }

  void Value(ondemand::value value, size_t depth, bool visits) {
    const std::string_view token = WithoutLastSpacing(value.raw_json_token());
    Member member{{}, token == "null" ? kNull : kScalar, token, token};
    if (token.starts_with('"')) {
      member.kind = kString;
      if (value.get_string().get(member.text) != simdjson::SUCCESS) member.text = Mended(token);
    } else if (token.starts_with('{') || token.starts_with('[')) {
      member.kind = token[0] == '{' ? kObject : kArray;
      Contents(value, member.kind, depth + 1, visits);
      const char* const next = document_.current_location();
      member.text = member.written = WithoutLastSpacing({token.data(), next});
    } else if (member.kind != kNull && !IsScalar(token)) {
      throw BadRecord("the line is not JSON: " + detail::Quote(token) + " is no value");
    }
    member.route = route_;
    if (visits) (*visit_)(member);
  }

  void Contents(ondemand::value value, Member::Kind kind, size_t depth, bool visits) {
    if (depth > kMostDepth)
      throw BadRecord(
          fmt::format("the line's JSON is nested over the limit of {} levels", kMostDepth));
    if (kind == kObject) {
      Members(value.get_object(), depth, visits);
      return;
    }
    for (auto element : value.get_array()) Value(element.value(), depth, false);
  }
  // NOLINTEND(misc-no-recursion)

  // A program that cuts a text within an emoji leaves half of a surrogate pair. That becomes
  // U+FFFD.
  std::string_view Mended(std::string_view token) {
    const auto is_half = [&](size_t at, std::string_view second_digits) {
      return at + 6 <= token.size() && token.substr(at, 2) == "\\u" &&
             (token[at + 2] | 0x20) == 'd' &&
             second_digits.find(token[at + 3]) != std::string_view::npos;
    };
    constexpr std::string_view kHigh = "89abAB";
    constexpr std::string_view kLow = "cdefCDEF";
    simdjson::padded_string copy(token);
    for (size_t at = token.find('\\'); at != std::string_view::npos;
         at = token.find('\\', at + 2)) {
      if (is_half(at, kHigh) && is_half(at + 6, kLow)) {
        at += 6;
      } else if (is_half(at, kHigh) || is_half(at, kLow)) {
        std::ranges::copy(std::string_view("fffd"), copy.data() + at + 2);
      }
    }
    ondemand::document text = string_parser_.iterate(copy);
    return text.get_string();
  }

  ondemand::parser string_parser_;
  ondemand::parser parser_;
  ondemand::document document_;
  const Visit* visit_ = nullptr;
  std::string route_;
};

std::string NameOfRoute(std::string_view route) {
  std::string name(route.substr(1));
  std::ranges::replace(name, '\0', '.');
  return name;
}

ObjectParser::ObjectParser() : walk_(std::make_unique<Walk>()) {}
ObjectParser::~ObjectParser() = default;

void ObjectParser::Parse(std::string_view line, const Visit& visit) try {
  walk_->Parse(line, visit);
} catch (const simdjson::simdjson_error& error) {
  throw BadRecord("the line is not JSON: " + Explain(error.error()));
}

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace faro::json
