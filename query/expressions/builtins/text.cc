// Functions of text. Places count characters, from 1.
#include <utf8proc.h>

#include "query/expressions/builtin.h"
#include "query/expressions/builtins/characters.h"

namespace faro::expressions {
namespace {

// Takes its room first, so that a text which would be too long is never made.
class TextWriter {
 public:
  TextWriter(Call& call, size_t size) : begin_(call.arena->Room(size)), end_(begin_) {}

  void Add(std::string_view piece) { end_ = raw::Copy(end_, piece); }
  Value Done() const { return Value::Text({begin_, end_}); }

 private:
  char* begin_;
  char* end_;
};

Value LengthOfText(const Value& text) { return Value::Exact(CountCharacters(text.View())); }

template <bool kIsUpper>
Value Cased(Call& call, const Value& text) {
  return Value::Text(WithCase(text.View(), kIsUpper, *call.arena));
}

template <bool kLeft, bool kRight>
Value Trimmed(Call& call, size_t row) {
  // By default, Unicode's spaces.
  const std::string_view unwanted = call.arguments.size() > 1
                                        ? call.arguments[1][row].View()
                                        : " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006"
                                          "\u2007\u2008\u2009\u200a\u202f\u205f\u3000";
  std::string_view text = call.arguments[0][row].View();
  while (kLeft && !text.empty() && unwanted.find(FirstCharacter(text)) != std::string_view::npos)
    text.remove_prefix(FirstCharacter(text).size());
  while (kRight && !text.empty()) {
    size_t last = text.size() - 1;
    while (last != 0 && ContinuesCharacter(text[last])) --last;
    if (unwanted.find(text.substr(last)) == std::string_view::npos) break;
    text = text.substr(0, last);
  }
  return Value::Text(text);
}

// A negative start counts from the end, and a negative count goes back from the start.
Value Substring(Call& call, size_t row) {
  const std::string_view text = call.arguments[0][row].View();
  const int64_t start = CountIn(call.arguments[1][row]);
  const int64_t count = call.arguments.size() > 2 ? CountIn(call.arguments[2][row]) : INT32_MAX;
  const int64_t begin = start < 0 ? CountCharacters(text) + start : start - 1;
  return Value::Text(
      Characters(text, std::min(begin, begin + count), std::max(begin, begin + count)));
}

Value Left(const Value& text, const Value& count) {
  const int64_t kept = CountIn(count);
  return Value::Text(
      Characters(text.View(), 0, kept < 0 ? CountCharacters(text.View()) + kept : kept));
}

Value Right(const Value& text, const Value& count) {
  const int64_t kept = CountIn(count);
  return Value::Text(
      Characters(text.View(), kept < 0 ? -kept : CountCharacters(text.View()) - kept, INT64_MAX));
}

Value Replaced(Call& call, const Value& text, const Value& sought, const Value& replacement) {
  if (sought.View().empty()) return text;
  size_t pieces = 0;
  ForEachPiece(text.View(), sought.View(), [&](std::string_view /*piece*/) { ++pieces; });
  TextWriter out(call, text.View().size() + (pieces - 1) * replacement.View().size());
  ForEachPiece(text.View(), sought.View(), [&](std::string_view piece) {
    out.Add(piece);
    if (--pieces != 0) out.Add(replacement.View());
  });
  return out.Done();
}

Value Joined(Call& call, const Value& a, const Value& b) {
  TextWriter out(call, a.View().size() + b.View().size());
  out.Add(a.View());
  out.Add(b.View());
  return out.Done();
}

// Unlike ||, it passes over nulls.
template <bool kHasSeparator>
Value Concatenated(Call& call, size_t row) {
  const Value* const absent = call.FirstAbsent(row);
  if (absent != nullptr && absent->state == Value::kFailed) return *absent;
  if (kHasSeparator && !call.arguments[0][row].IsPresent()) return Value::Null();
  const std::string_view separator = kHasSeparator ? call.arguments[0][row].View() : "";
  const std::span parts = std::span(call.arguments).subspan(kHasSeparator ? 1 : 0);
  size_t size = 0;
  for (const Register& part : parts)
    size += part[row].IsPresent() ? part[row].View().size() + separator.size() : 0;
  TextWriter out(call, size);
  for (bool is_first = true; const Register& part : parts) {
    if (!part[row].IsPresent()) continue;
    if (!std::exchange(is_first, false)) out.Add(separator);
    out.Add(part[row].View());
  }
  return out.Done();
}

Value PlaceOfText(const Value& text, const Value& sought) {
  const size_t at = text.View().find(sought.View());
  return Value::Exact(
      at == std::string_view::npos ? 0 : CountCharacters(text.View().substr(0, at)) + 1);
}

Value HasText(const Value& text, const Value& sought) {
  return Value::Truth(text.View().find(sought.View()) != std::string_view::npos);
}
Value HasStart(const Value& text, const Value& start) {
  return Value::Truth(text.View().starts_with(start.View()));
}
Value HasEnd(const Value& text, const Value& end) {
  return Value::Truth(text.View().ends_with(end.View()));
}

Value PieceOfText(const Value& text, const Value& separator, const Value& place) {
  int64_t left = CountIn(place);
  if (left < 0) {
    ++left;
    ForEachPiece(text.View(), separator.View(), [&](std::string_view /*piece*/) { ++left; });
  }
  std::string_view found = text.View().substr(0, 0);
  ForEachPiece(text.View(), separator.View(), [&](std::string_view piece) {
    if (--left == 0) found = piece;
  });
  return Value::Text(found);
}

template <bool kAtLeft>
Value Padded(Call& call, const Value& text, const Value& width, const Value& padding) {
  const int64_t lacking = CountIn(width) - CountCharacters(text.View());
  if (lacking <= 0) return Value::Text(Characters(text.View(), 0, CountIn(width)));
  const int64_t period = CountCharacters(padding.View());
  if (period == 0) return Value::Failure("has nothing to pad with");
  if (lacking > INT32_MAX) throw Arena::Full();
  TextWriter out(
      call, text.View().size() + static_cast<size_t>(lacking / period + 1) * padding.View().size());
  if (!kAtLeft) out.Add(text.View());
  for (int64_t left = lacking; left > 0; left -= period)
    out.Add(Characters(padding.View(), 0, left));
  if (kAtLeft) out.Add(text.View());
  return out.Done();
}

Value Repeated(Call& call, const Value& text, const Value& times) {
  const auto count = static_cast<size_t>(
      text.View().size() == 0 ? 0 : std::clamp<int64_t>(CountIn(times), 0, INT32_MAX));
  TextWriter out(call, count * text.View().size());
  for (size_t i = 0; i < count; ++i) out.Add(text.View());
  return out.Done();
}

Value Reversed(Call& call, const Value& text) {
  char* at = call.arena->Room(text.View().size()) + text.View().size();
  ForEachPiece(text.View(), "",
               [&](std::string_view character) { raw::Copy(at -= character.size(), character); });
  return Value::Text({at, text.View().size()});
}

}  // namespace

std::string_view WithCase(std::string_view text, bool is_upper, Arena& arena) {
  char* const begin = arena.Room(text.size() + text.size() / 2);  // Two bytes may become three.
  auto* out = reinterpret_cast<utf8proc_uint8_t*>(begin);
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
    if (size < 0) {
      *out++ = static_cast<utf8proc_uint8_t>(text[0]);
    } else {
      out +=
          utf8proc_encode_char(is_upper ? utf8proc_toupper(point) : utf8proc_tolower(point), out);
    }
    text.remove_prefix(size < 0 ? 1 : static_cast<size_t>(size));
  }
  return {begin, reinterpret_cast<char*>(out)};
}

std::vector<Overload> TextBuiltins() {
  using enum Takes;
  constexpr ResultRule kGivesText = Always<CellKind::kText>;
  constexpr ResultRule kGivesBool = Always<CellKind::kBool>;
  constexpr ResultRule kGivesInteger = Always<CellKind::kInteger>;
  return {{"length,len", {kText}, kGivesInteger, Strict<LengthOfText, 1>},
          {"lower", {kText}, kGivesText, Strict<Cased<false>, 1>},
          {"upper", {kText}, kGivesText, Strict<Cased<true>, 1>},
          {"trim", {kText, kText}, kGivesText, StrictByRow<Trimmed<true, true>>, 1},
          {"ltrim", {kText, kText}, kGivesText, StrictByRow<Trimmed<true, false>>, 1},
          {"rtrim", {kText, kText}, kGivesText, StrictByRow<Trimmed<false, true>>, 1},
          {"substring,substr", {kText, kWhole, kWhole}, kGivesText, StrictByRow<Substring>, 1},
          {"left", {kText, kWhole}, kGivesText, Strict<Left, 2>},
          {"right", {kText, kWhole}, kGivesText, Strict<Right, 2>},
          {"replace", {kText, kText, kText}, kGivesText, Strict<Replaced, 3>},
          {"||", {kPrinted, kPrinted}, kGivesText, Strict<Joined, 2>},
          {"concat", {kPrinted}, kGivesText, ByRow<Concatenated<false>>, 0, true},
          {"concat_ws", {kText, kPrinted}, kGivesText, ByRow<Concatenated<true>>, 0, true},
          {"strpos,instr", {kText, kText}, kGivesInteger, Strict<PlaceOfText, 2>},
          {"contains", {kText, kText}, kGivesBool, Strict<HasText, 2>},
          {"starts_with,prefix", {kText, kText}, kGivesBool, Strict<HasStart, 2>},
          {"ends_with,suffix", {kText, kText}, kGivesBool, Strict<HasEnd, 2>},
          {"split_part", {kText, kText, kWhole}, kGivesText, Strict<PieceOfText, 3>},
          {"lpad", {kText, kWhole, kText}, kGivesText, Strict<Padded<true>, 3>},
          {"rpad", {kText, kWhole, kText}, kGivesText, Strict<Padded<false>, 3>},
          {"repeat", {kText, kWhole}, kGivesText, Strict<Repeated, 2>},
          {"reverse", {kText}, kGivesText, Strict<Reversed, 1>}};
}

}  // namespace faro::expressions
