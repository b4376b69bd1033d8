#include "formats/values/date.h"

#include <array>
#include <chrono>
#include <tuple>

#include "formats/values/duration.h"

namespace faro {
namespace {

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

// A number of some width, or with no width a month's name.
struct Part {
  int value = 0;
  size_t width = 0;

  bool IsMonthName() const { return width == 0; }
  bool IsLikelyYear() const { return width == 4 && value >= 1900 && value <= 2100; }
};

class DateParser : Scanner {
 public:
  DateParser(std::string_view text, bool day_first, int century, DateNotes& notes)
      : Scanner{text}, day_first_(day_first), century_(century), notes_(notes) {}

  std::optional<Number> Parse(std::string& scratch) {
    if (!(StartsWithTime() ? TakeTimeThenDate() : TakeDateThenTime()) || !rest.empty()) return {};
    notes_.zone = zone_.Abbreviation();
    notes_.has_day = count_ != 0;
    notes_.has_zone = zone_.WasGiven();
    return SecondsAsNumber(zone_.ToUtc(seconds_), fraction_, scratch);
  }

 private:
  bool StartsWithTime() const {
    Scanner after{rest};
    if (!after.TakeNumber(1, 2)) return false;
    if (after.Take(':')) return true;
    after.SkipAny(" ");
    return after.TakeWord("am") || after.TakeWord("pm");
  }

  bool TakeTimeThenDate() {
    if (!TakeTime()) return false;
    if (rest.empty()) return true;
    for (SkipAny(" ,-"); TakeText("·") || TakeWord("on");) SkipAny(" ");
    TakeParts();
    const bool has_zone = zone_.ToUtc(0) != 0;
    if (!has_zone) zone_.Take(*this);
    return count_ == 3 && SettleDate();
  }

  bool TakeDateThenTime() {
    TakeParts();
    if (count_ == 2 && parts_[0].IsMonthName() && rest.find(':') != std::string_view::npos) {
      // As in "Mar 4 13:05:00 UTC 2024".
      SkipAny(" ");
      if (!TakeTime() || !TakePart() || !rest.empty()) return false;
      ++count_;
    }
    if (count_ == 0 || !SettleDate()) return false;
    if (rest.empty()) return true;
    SkipAny(" ,");
    if (!TakeWord("t") && !TakeWord("at")) Take(':');
    SkipAny(" ");
    return rest.empty() || TakeTime();
  }

  void TakeParts() {
    if (TakeName(kWeekdays)) SkipAny(" ,.");
    while (count_ < parts_.size() && TakePart()) ++count_;
  }

  bool TakePart() {
    const std::string_view before = rest;
    if (count_ != 0) SkipAny(" -/.,'");
    const size_t width = Leading(IsDigit).size();
    const bool is_hour = width <= 2 && rest.substr(width).starts_with(':');
    if (const auto month = TakeName(kMonths)) {
      parts_[count_] = {*month, 0};
    } else if (width == 8 && count_ == 0) {  // 20240131
      parts_ = {{{*TakeNumber(4, 4), 4}, {*TakeNumber(2, 2), 2}, {*TakeNumber(2, 2), 2}}};
      count_ = 2;
    } else if ((width == 1 || width == 2 || width == 4) && !is_hour) {
      parts_[count_] = {*TakeNumber(width, width), width};
      has_ordinal_ = TakeWord("st") || TakeWord("nd") || TakeWord("rd") || TakeWord("th");
    } else {
      rest = before;
      return false;
    }
    if (count_ == 1) separator_ = before[0];
    return true;
  }

  bool SettleDate() {
    const auto [a, b, c] = parts_;
    if (count_ == 1) return a.IsMonthName() && SetDate({1970, 4}, a, kFirstDay);
    if (count_ == 2) return SettleMonth(a, b);
    if (a.width == 4) return SetDate(a, b, c);
    const bool month_first = a.IsMonthName() || (!b.IsMonthName() && !day_first_);
    return month_first ? SetDate(c, a, b) : SetDate(c, b, a);
  }

  // 2024.10 is more likely a number, and 1/1000 a fraction.
  bool SettleMonth(Part a, Part b) {
    if (a.width == 4) {
      const bool is_numeric =
          b.width == 2 && (separator_ == '-' || (separator_ == '/' && a.IsLikelyYear()));
      return (b.IsMonthName() || is_numeric) && SetDate(a, b, kFirstDay);
    }
    if (!a.IsMonthName())
      return b.IsLikelyYear() && (separator_ == '/' || separator_ == '-') &&
             SetDate(b, a, kFirstDay);
    notes_.year_may_be_day = b.width == 2 && b.value >= 1 && b.value <= 31;
    return !has_ordinal_ && (b.width == 4 || rest.empty()) && SetDate(b, a, kFirstDay);
  }

  bool SetDate(Part year, Part month, Part day) {
    using namespace std::chrono;
    if (year.width < 2 || month.width > 2 || day.IsMonthName() || day.width > 2) return false;
    if (year.width == 2) year.value = notes_.guessed_year = FullYear(year.value, century_);
    const year_month_day date = std::chrono::year(year.value) / month.value / day.value;
    seconds_ += date.ok() ? duration_cast<seconds>(sys_days(date).time_since_epoch()).count() : 0;
    return date.ok();
  }

  // With its zone.
  bool TakeTime() {
    const size_t width = Leading(IsDigit).size();
    const bool compact = count_ == 3 && (width == 4 || width == 6);  // 103000
    auto hour = TakeNumber(1, 2);
    const bool has_minutes = compact || Take(':');
    const auto minute = has_minutes ? TakeNumber(2, 2) : 0;
    const bool has_seconds = compact ? width == 6 : Take(':');
    const auto second = has_seconds ? TakeNumber(2, 2) : 0;
    if (has_seconds && (Take('.') || Take(','))) fraction_ = TakeAll(IsDigit);
    if (!hour || !minute || !second || *minute > 59 || *second > 60) return false;

    SkipAny(" \xE2\x80\xAF");  // With the narrow space that some systems put before AM.
    const bool afternoon = TakeWord("pm") || TakeText("p.m.");
    const bool has_half_day = afternoon || TakeWord("am") || TakeText("a.m.");
    if (has_half_day ? *hour > 12 : !has_minutes) return false;
    if (has_half_day) hour = *hour % 12 + (afternoon ? 12 : 0);
    zone_.Take(*this);
    const int of_day = 3600 * *hour + 60 * *minute + *second;
    seconds_ += of_day;
    notes_.has_time = true;
    return of_day <= 24 * 3600;
  }

  static constexpr Part kFirstDay{1, 1};

  bool day_first_;
  int century_;
  DateNotes& notes_;
  std::array<Part, 3> parts_{};
  size_t count_ = 0;
  char separator_ = 0;  // After the first part.
  bool has_ordinal_ = false;
  int64_t seconds_ = 0;
  std::string_view fraction_;
  Zone zone_;
};

}  // namespace

std::optional<Number> ParseDate(std::string_view text, bool day_first, std::string& scratch,
                                int century, DateNotes* notes) {
  DateNotes taken;
  std::optional<Number> seconds = DateParser(text, day_first, century, taken).Parse(scratch);
  if (!seconds) {
    seconds = ParseLengthOfTime(text, scratch);
    taken.has_day = false;
  }
  if (!seconds || notes == nullptr) return seconds;
  *notes = taken;
  if (text.find_first_not_of("0123456789:.") == std::string_view::npos &&
      text.find(':') != std::string_view::npos) {
    notes->clock_parts = 1 + static_cast<int>(std::ranges::count(text, ':'));
  }
  return seconds;
}

}  // namespace faro
