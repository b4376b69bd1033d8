// Reads the dates and times of ISO 8601.
#pragma once

#include <faro/time.h>

#include <optional>
#include <string_view>

namespace faro::detail {

class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  // 2024-03-01.
  std::optional<Date> WholeDate() {
    const Date date = ReadDate();
    return is_sound_ && rest_.empty() ? std::optional(date) : std::nullopt;
  }

  // That, perhaps with a T or a space and 13:05, :00, a fraction, and Z or +01:00.
  std::optional<Time> WholeTime() {
    Time time = ReadDate();
    if (Take('T') || Take(' ')) {
      time += ReadHoursAndMinutes();
      if (Take(':')) time += std::chrono::seconds(Digits(2, 59));
      if (Take('.')) time += ReadFraction();
      if (Take('+')) {
        time -= ReadHoursAndMinutes();
      } else if (Take('-')) {
        time += ReadHoursAndMinutes();
      } else {
        Take('Z');
      }
    }
    return is_sound_ && rest_.empty() ? std::optional(time) : std::nullopt;
  }

 private:
  bool Take(char byte) {
    if (!rest_.starts_with(byte)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool IsAtDigit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  int Digits(int count, int most) {
    int number = 0;
    for (; count > 0 && IsAtDigit(); --count, rest_.remove_prefix(1))
      number = 10 * number + rest_[0] - '0';
    is_sound_ = is_sound_ && count == 0 && number <= most;
    return number;
  }

  Date ReadDate() {
    const int year = Digits(4, 9999);
    const int month = Take('-') ? Digits(2, 12) : 0;
    const int day = Take('-') ? Digits(2, 31) : 0;
    const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
    is_sound_ = is_sound_ && date.ok();
    return is_sound_ ? Date(date) : Date();
  }

  std::chrono::minutes ReadHoursAndMinutes() {
    const int hours = Digits(2, 23);
    Take(':');
    return std::chrono::minutes(60 * hours + Digits(2, 59));
  }

  // Digits past the sixth have to be zeros, since they would be lost.
  std::chrono::microseconds ReadFraction() {
    int micros = 0;
    int scale = 100'000;
    do {
      micros += scale * Digits(1, scale != 0 ? 9 : 0);
      scale /= 10;
    } while (IsAtDigit());
    return std::chrono::microseconds(micros);
  }

  std::string_view rest_;
  bool is_sound_ = true;
};

}  // namespace faro::detail
