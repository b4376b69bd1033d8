#include "formats/values/short_number.h"

#include <chrono>

#include "formats/values/short_numbers.h"

namespace faro {
namespace {

// Eight bytes that are to match a pattern, in which 0 stands for any digit.
class DigitPairs {
 public:
  DigitPairs(const char* text, const char* pattern) {
    const auto wanted = detail::Load<uint64_t>(pattern);
    uint64_t headroom = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) headroom |= uint64_t{pattern[i] == '0' ? 0x76U : 0x7FU} << 8 * i;
    const uint64_t digits = detail::Load<uint64_t>(text) ^ wanted;
    matches_ = ((digits | (digits + headroom)) & 0x8080808080808080) == 0;
    pairs_ = digits * 10 + (digits >> 8);
  }

  bool Matches() const { return matches_; }

  // The number that the two digits from there make.
  unsigned At(int byte) const { return static_cast<uint8_t>(pairs_ >> 8 * byte); }

 private:
  bool matches_;
  uint64_t pairs_;
};

// "Z", "+01:00" or nothing.
bool TakeIsoOffset(std::string_view rest, int64_t& seconds) {
  if (rest.empty() || rest == "Z") return true;
  if (rest.size() != 6 || (rest[0] != '+' && rest[0] != '-')) return false;
  std::array<char, 8> text{'0', '0', '0', rest[1], rest[2], rest[3], rest[4], rest[5]};
  const DigitPairs offset(text.data(), "00000:00");
  seconds += (rest[0] == '+' ? -60 : 60) * int64_t{60 * offset.At(3) + offset.At(6)};
  return offset.Matches() && offset.At(3) < 24 && offset.At(6) < 60;
}

}  // namespace

[[gnu::flatten]] bool IsoMomentParser::operator()(std::string_view padded, ShortNumber& seconds) {
  using namespace std::chrono;
  constexpr size_t kDateSize = 10;
  constexpr size_t kTimeEnd = 19;
  if (padded.size() != kDateSize && padded.size() < kTimeEnd) return false;
  const DigitPairs back(padded.data() + 2, "00-00-00");
  if (detail::Load<uint64_t>(padded.data()) != month_text_) {
    const DigitPairs front(padded.data(), "0000-00-");
    const year_month of_year =
        year(static_cast<int>(100 * front.At(0) + front.At(2))) / month(front.At(5));
    if (!front.Matches() || !of_year.ok()) return false;
    month_text_ = detail::Load<uint64_t>(padded.data());
    days_before_month_ = sys_days(of_year / 1).time_since_epoch().count();
    days_in_month_ = unsigned{(of_year / last).day()};
  }
  if (!back.Matches() || back.At(6) - 1 >= days_in_month_) return false;
  int64_t whole = 86'400 * (days_before_month_ + back.At(6) - 1);
  seconds = {whole, 0};
  if (padded.size() == kDateSize) return true;

  const DigitPairs time(padded.data() + kDateSize + 1, "00:00:00");
  if ((padded[kDateSize] != ' ' && padded[kDateSize] != 'T') || !time.Matches() ||
      time.At(0) > 23 || time.At(3) > 59 || time.At(6) > 59) {
    return false;
  }
  whole += 3600 * time.At(0) + 60 * time.At(3) + time.At(6);
  std::string_view rest = padded.substr(kTimeEnd);
  uint64_t fraction = 0;
  size_t places = 0;
  if (rest.starts_with('.')) {
    const size_t digits = AppendDigits(rest.data() + 1, rest.size() - 1, fraction);
    if (digits == 0 || digits > 9) return false;
    rest.remove_prefix(1 + digits);
    for (places = digits; places != 0 && fraction % 10 == 0; --places) fraction /= 10;
  }
  seconds.places = static_cast<uint32_t>(places);
  return TakeIsoOffset(rest, whole) &&
         !__builtin_mul_overflow(whole, kPowersOfTen[places], &whole) &&
         !__builtin_add_overflow(whole, fraction, &seconds.units);
}

[[gnu::flatten]] void ParseIsoMoments(const raw::Cell* cells, size_t stride,
                                      std::span<ShortNumber> seconds) {
  IsoMomentParser parse;
  for (ShortNumber& each : seconds) {
    if (!parse(std::exchange(cells, cells + stride)->View(), each)) each.places = kNotShort;
  }
}

}  // namespace faro
