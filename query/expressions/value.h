// One value of an expression. Its type is not in it, since that is known before any row is read.
#pragma once

#include <faro/raw/bytes.h>

#include <bit>
#include <cmath>
#include <memory_resource>
#include <span>

#include "formats/columns/types.h"

namespace faro::expressions {

inline constexpr uint32_t kMostDigits = kUsualPrecision;

inline constexpr auto kTens = [] {
  std::array<__int128_t, kMostDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

// A date or a time, since 1970. For a time of day, since midnight.
struct Moment {
  int64_t seconds;
  int64_t nanos;  // From 0 to below a second.

  auto operator<=>(const Moment&) const = default;
};

// SQL's interval. Months and days vary in length, so they are kept apart.
struct Length {
  int32_t months;
  int32_t days;
  int64_t nanos;
};

// A failure is a value, which spreads as null does, and is an error only if it reaches the result.
// So all branches of a CASE can be evaluated for a whole batch.
// It has no union, which compilers would keep in memory.
struct Value {
  // NOLINTNEXTLINE(performance-enum-size): it leaves no padding, so a Value copies as whole words.
  enum State : uint32_t { kPresent = 0, kNull = 1, kFailed = 2 };

  static Value Null() { return {.state = kNull}; }
  // The reason follows the text of the operation, as in "a * b is out of range".
  static Value Failure(const char* reason) {
    return {.low = std::bit_cast<uint64_t>(reason), .state = kFailed};
  }
  // An integer or a decimal is units / 10^places.
  static Value Exact(__int128_t units, uint32_t decimal_places = 0) {
    return {static_cast<uint64_t>(units), static_cast<int64_t>(units >> 64), decimal_places};
  }
  static Value Truth(bool holds) { return Exact(holds ? 1 : 0); }
  // As everywhere in Faro, NaN is a missing value.
  static Value Real(double number) {
    return {.low = std::bit_cast<uint64_t>(number), .state = std::isnan(number) ? kNull : kPresent};
  }
  // Also a struct or a map, as JSON.
  static Value Text(std::string_view padded) {
    return {std::bit_cast<uint64_t>(padded.data()), std::ssize(padded)};
  }
  static Value List(std::span<const Value> items) {
    return {std::bit_cast<uint64_t>(items.data()), std::ssize(items)};
  }
  static Value Of(Moment moment) { return {static_cast<uint64_t>(moment.seconds), moment.nanos}; }
  static Value Of(Length length) {
    return {std::bit_cast<uint64_t>(std::array{length.months, length.days}), length.nanos};
  }

  bool IsPresent() const { return state == kPresent; }
  bool IsTrue() const {
    return (static_cast<int>(state == kPresent) & static_cast<int>(low != 0)) != 0;
  }
  const char* Reason() const { return std::bit_cast<const char*>(low); }
  __int128_t Units() const { return __int128_t{high} << 64 | low; }
  bool FitsWord() const { return high == Word() >> 63; }
  int64_t Word() const { return static_cast<int64_t>(low); }
  double Float() const { return std::bit_cast<double>(low); }
  std::string_view View() const {
    return {std::bit_cast<const char*>(low), static_cast<size_t>(high)};
  }
  std::span<const Value> Items() const {
    return {std::bit_cast<const Value*>(low), static_cast<size_t>(high)};
  }
  Moment AsMoment() const { return {Word(), high}; }
  Length AsLength() const {
    return {static_cast<int32_t>(low), static_cast<int32_t>(low >> 32), high};
  }

  // Field by field. A wider copy of what has just been written would wait for those writes.
  void Set(const Value& other) {
    low = other.low;
    high = other.high;
    places = other.places;
    state = other.state;
  }

  uint64_t low = 0;
  int64_t high = 0;
  uint32_t places = 0;  // For a failure, the number of the instruction that failed.
  State state = kPresent;
};

inline constexpr const char* kOverflow = "overflows";

// Memory for the texts and lists of some rows, which is freed all at once.
class Arena {
 public:
  // Thrown once it would hold more than its limit.
  struct Full : std::exception {};

  explicit Arena(size_t limit) : limit_(limit) {}

  // It is padded.
  char* Room(size_t size) {
    if (size > limit_ - used_) throw Full();
    used_ += size;
    if (size > static_cast<size_t>(end_ - next_)) [[unlikely]] {
      const size_t block = std::max(size, kBlockSize);
      next_ = static_cast<char*>(memory_.allocate(block + raw::kPadding));
      end_ = next_ + block;
    }
    return std::exchange(next_, next_ + size);
  }

  std::string_view Keep(std::string_view bytes) {
    char* const copy = Room(bytes.size());
    return {copy, raw::Copy(copy, bytes)};
  }

  std::span<Value> Values(size_t count) {
    size_t size = count * sizeof(Value) + alignof(Value);
    void* room = Room(size);
    return {static_cast<Value*>(std::align(alignof(Value), count * sizeof(Value), room, size)),
            count};
  }

  size_t Used() const { return used_; }
  size_t Limit() const { return limit_; }

  void Clear() {
    memory_.release();
    next_ = first_.Data();
    end_ = next_ + kBlockSize;
    used_ = 0;
  }

 private:
  static constexpr size_t kBlockSize = size_t{64} << 10;

  size_t limit_;
  size_t used_ = 0;
  raw::PaddedBuffer first_{kBlockSize};
  std::pmr::monotonic_buffer_resource memory_;
  char* next_ = first_.Data();
  char* end_ = next_ + kBlockSize;
};

}  // namespace faro::expressions
