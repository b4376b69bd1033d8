#include "formats/values/key_reader.h"

#include <faro/raw.h>

#include <array>
#include <ctime>

namespace faro {
namespace {

std::string Spell(const Number& number) {
  constexpr int32_t kMostZeros = 20;
  if (number.digits.empty()) return "0";
  std::string text(number.digits);
  const int32_t whole = static_cast<int32_t>(text.size()) + number.exponent;
  if (number.exponent > kMostZeros || whole < -kMostZeros) {
    text += 'e' + std::to_string(number.exponent);
  } else if (number.exponent >= 0) {
    text.append(static_cast<size_t>(number.exponent), '0');
  } else if (whole > 0) {
    text.insert(static_cast<size_t>(whole), ".");
  } else {
    text = "0." + std::string(static_cast<size_t>(-whole), '0') + text;
  }
  return number.negative ? '-' + text : text;
}

std::string AsDate(const std::string& seconds) {
  const size_t point = std::min(seconds.find('.'), seconds.size());
  const bool has_fraction = point != seconds.size();
  if (has_fraction && seconds.starts_with('-')) return seconds + " s from 1970";
  const time_t time = std::stoll(seconds);
  std::tm parts{};
  ::gmtime_r(&time, &parts);
  const bool is_day = !has_fraction && parts.tm_hour + parts.tm_min + parts.tm_sec == 0;
  std::array<char, 40> text{};
  const size_t size = std::strftime(text.data(), text.size(), is_day ? "%F" : "%F %T", &parts);
  return std::string(text.data(), size) + seconds.substr(point);
}

class KeyReader {
 public:
  KeyReader(const char*& at, bool descending) : at_(at), descending_(descending) {}

  std::string Read(ColumnType type) {
    if (*at_ == kEmptyCell) {
      ++at_;
      return "empty";
    }

    if (type == ColumnType::kNumber) return ReadNumber();
    if (type == ColumnType::kDate) return AsDate(ReadNumber());
    ++at_;
    if (type == ColumnType::kNatural) SkipNaturalOrder();
    for (size_t i = 0; type == ColumnType::kCategory && i < sizeof(uint32_t); ++i) Take();
    std::string text;
    for (char byte = 0; (byte = Take()) != detail::kTerminator;) {
      const char escaped = byte == detail::kEscape ? Take() : '\0';
      if (escaped != kOfOtherKind[1]) text += escaped != 0 ? static_cast<char>(escaped - 1) : byte;
    }
    return raw::Quote(text);
  }

 private:
  char Take() { return descending_ ? static_cast<char>(~*at_++) : *at_++; }

  std::string ReadNumber() {
    std::string digits;
    return Spell(DecodeNumber(at_, descending_, digits));
  }

  void SkipNaturalOrder() {
    for (char byte = 0; (byte = Take()) != detail::kTerminator;) {
      if (byte == detail::kEscape) Take();
      if (byte == '0') ReadNumber();
    }
  }

  const char*& at_;
  bool descending_;
};

}  // namespace

std::string DescribeSortKey(const char*& at, ColumnType type, bool descending) {
  return KeyReader(at, descending).Read(type);
}

}  // namespace faro
