#include "formats/json/row_cutter.h"

#include <faro/raw/bytes.h>
#include <fmt/format.h>

#include "formats/columns/json_tokens.h"

namespace faro::json {
namespace {

constexpr size_t kMostPlaces = 2000;
constexpr size_t kMostPassages = 8;  // From one place.
constexpr size_t kLongestPassage = 256;

// Null unless it is a word or a number.
const char* EndOfScalar(const char* at) {
  if (std::memcmp(at, "null", 4) == 0 || std::memcmp(at, "true", 4) == 0) return at + 4;
  return std::memcmp(at, "false", 5) == 0 ? at + 5 : EndOfNumber(at);
}

}  // namespace

RowCutter::RowCutter(const std::vector<Layout::Field>& fields) : fields_(fields) {
  for (const Layout::Field& field : fields)
    longest_name_ = std::max(longest_name_, field.name.value_or("").size());
}

inline void RowCutter::Begin(std::string_view line, raw::Cell* cells) const {
  for (const Layout::Field& field : fields_) *cells++ = {line.data(), field.name ? 0 : line.size()};
}

// A cell says its kind where that is not its column's.
inline Cell RowCutter::CellOf(std::string_view text, CellKind kind, uint32_t cell) const {
  const Layout::Field& field = fields_[cell];
  const bool is_usual = (field.kind == kind || field.form != CellForm::kJson) &&
                        (!text.empty() || field.form == CellForm::kAsWritten);
  return {text.data(), text.size(), is_usual ? CellKind::kUnknown : kind};
}

// For a text that is not within the line.
std::string_view RowCutter::Kept(std::string_view text) {
  char* const copy = static_cast<char*>(memory_.allocate(text.size() + raw::kPadding, 1));
  return {copy, detail::Copy(copy, text)};
}

[[gnu::flatten]] bool RowCutter::CutKnown(std::string_view line, raw::Cell* cells) {
  Begin(line, cells);
  const char* at = line.data();
  const char* const end = at + line.size();
  for (const Place* place = &start_;;) {
    const auto passage = std::ranges::find_if(place->passages, [&](const Passage& other) {
      return at + other.size <= end && detail::SameStart(at, other.text.data(), other.size) &&
             (other.to != nullptr ? at[other.size] != '{' && at[other.size] != ' '
                                  : at + other.size == end);
    });
    if (passage == place->passages.end()) return false;
    place = passage->to;
    if (place == nullptr) return true;

    const char* const value = at + passage->size;
    const bool is_string = *value == '"';
    at = is_string ? FindSpecial(value + 1, end) + 1 : EndOfScalar(value);
    if (at == nullptr || at > end || (is_string && at[-1] != '"')) return false;
    for (const uint32_t cell : place->cells) {
      cells[cell] = is_string       ? CellOf({value + 1, at - 1}, raw::CellKind::kText, cell)
                    : *value == 'n' ? raw::Cell{value, 0}
                                    : CellOf({value, at}, raw::CellKind::kJson, cell);
    }
  }
}

std::vector<uint32_t> RowCutter::CellsAt(std::string_view route) const {
  std::vector<uint32_t> cells;
  if (route.size() > longest_name_ + 1) return cells;
  const std::string name = NameOfRoute(route);
  for (uint32_t cell = 0; cell < fields_.size(); ++cell) {
    if (fields_[cell].name == name) cells.push_back(cell);
  }
  return cells;
}

// Null if it is not worth keeping.
RowCutter::Place* RowCutter::PlaceAt(std::string_view route) {
  if (route.size() > kLongestPassage) return nullptr;
  if (const auto found = places_.find(route); found != places_.end()) return &found->second;
  return places_.size() < kMostPlaces ? &places_.emplace(route, Place{CellsAt(route)}).first->second
                                      : nullptr;
}

void RowCutter::Cut(std::string_view line, raw::Cell* cells, const ObjectParser::Visit& also) {
  using enum Member::Kind;
  struct Step {
    Place* from;
    std::string_view text;
    const Place* to;
  };
  std::vector<Step> steps;
  std::map<uint32_t, std::string> routes;  // By which the cells with dotted names were reached.
  Place* last = &start_;  // Null once the line has shown that it cannot be followed.
  const char* last_end = line.data();

  Begin(line, cells);
  parser_.Parse(line, [&](const Member& member) {
    if (also) also(member);
    Place* const place = PlaceAt(member.route);
    const std::vector<uint32_t> unkept =
        place == nullptr ? CellsAt(member.route) : std::vector<uint32_t>();
    const std::vector<uint32_t>& wanted = place != nullptr ? place->cells : unkept;
    if (!wanted.empty() && fields_[wanted[0]].name.value_or("").find('.') != std::string::npos) {
      if (routes.try_emplace(wanted[0], member.route).first->second != member.route) {
        throw FatalError(
            fmt::format(
                "the line has two fields that go by {}: a key with a dot, and a nested field",
                raw::Quote(NameOfRoute(member.route))),
            "rename one, or choose the other columns with --select");
      }
      // The fast path follows one route to a cell, so it never meets both.
      if (first_routes_.try_emplace(wanted[0], member.route).first->second != member.route)
        last = nullptr;
    }
    for (const uint32_t cell : wanted) {
      const bool is_string = member.kind == kString;
      cells[cell] = member.kind == kNull ? raw::Cell{line.data(), 0}
                    : is_string          ? CellOf(Kept(member.text), CellKind::kText, cell)
                                         : CellOf(member.text, CellKind::kJson, cell);
    }
    // An object's brackets are within passages, so none may be kept for one that is wanted.
    if (member.kind == kObject && wanted.empty()) return;
    if (member.kind == kObject || steps.size() == kMostPlaces) last = nullptr;
    if (last == nullptr) return;
    steps.push_back({last, {last_end, member.written.data()}, place});
    last = place;
    last_end = member.written.data() + member.written.size();
  });
  if (last == nullptr) return;

  steps.push_back({last, {last_end, line.data() + line.size()}, nullptr});
  for (const auto& [from, text, to] : steps) {
    const auto is_same = [passage = text](const Passage& other) {
      return passage == std::string_view(other.text.data(), other.size);
    };
    if (from->passages.size() == kMostPassages || text.size() > kLongestPassage ||
        std::ranges::any_of(from->passages, is_same))
      continue;
    from->passages.push_back({std::string(text).append(raw::kPadding, '\0'), text.size(), to});
  }
}

}  // namespace faro::json
