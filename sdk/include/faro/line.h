// One line of input, and ways to take it apart.
#pragma once

#include <faro/detail/describe.h>
#include <faro/errors.h>
#include <faro/raw/host.h>

namespace faro {
namespace detail {

inline bool IsBlank(char byte) { return byte == ' ' || byte == '\t'; }

// Reads the fields of a padded line: between runs of blanks, or between single separators.
class FieldReader {
 public:
  FieldReader(std::string_view line, std::optional<char> separator, size_t expected)
      : at_(line.data()), end_(at_ + line.size()), separator_(separator), expected_(expected) {}

  template <class T>
  [[gnu::always_inline]] void Read(T& value) {
    ++fields_;
    if (!separator_) SkipBlanks();
    if constexpr (Integer<T> && std::is_signed_v<T> && sizeof(T) >= 4) {
      if (ReadShortInteger(value)) return;
    }
    if (AtEnd()) RefuseCount(fields_ - 1);
    std::string_view field = Take();
    if constexpr (std::same_as<T, Time>) {
      // In 2024-03-01 13:05:00, the space parts no fields.
      if (!separator_ && field.size() == sizeof "2024-03-01" - 1 && end_ - at_ > 2 &&
          at_[2] == ':') {
        const std::string_view clock = Take();
        field = {field.data(), clock.data() + clock.size()};
      }
    }
    if constexpr (String<T>) {
      value = field;
    } else {
      Convert(field, fields_, value);
    }
  }

  void ExpectEnd() {
    for (;; ++fields_, Take()) {
      if (!separator_) SkipBlanks();
      if (AtEnd()) break;
    }
    if (fields_ != expected_) RefuseCount(fields_);
  }

 private:
  bool AtEnd() const { return separator_ ? at_ > end_ : at_ >= end_; }

  void SkipBlanks() {
    while (at_ < end_ && IsBlank(*at_)) ++at_;
  }

  std::string_view Take() {
    const char* first = at_;
    const char* stop = FindEither(at_, end_, separator_.value_or(' '), separator_.value_or('\t'));
    at_ = stop + 1;
    while (first < stop && IsBlank(*first)) ++first;
    while (first < stop && IsBlank(stop[-1])) --stop;
    return {first, static_cast<size_t>(stop - first)};
  }

  // The common case, with no branch on the sign or the length.
  template <class T>
  [[gnu::always_inline]] bool ReadShortInteger(T& value) {
    if (at_ >= end_) return false;
    const int negative = static_cast<int>(*at_ == '-') & static_cast<int>(separator_ != '-');
    const char* const first = at_ + negative;
    uint32_t magnitude = 0;
    const char* const stop =
        first + ReadDigits(first, static_cast<size_t>(end_ - first), magnitude);
    if (stop == first) return false;
    if (stop != end_ && (separator_ ? *stop != *separator_ : !IsBlank(*stop))) return false;
    value = (static_cast<T>(magnitude) ^ -T{negative}) + T{negative};
    at_ = stop + 1;
    return true;
  }

  template <class T>
  [[gnu::noinline]] static void Convert(std::string_view field, size_t number, T& value) {
    if (const std::string problem = ParseText(field, value); !problem.empty()) {
      throw BadRecord("field " + std::to_string(number) + ", " + Quote(field) + ", " + problem);
    }
  }

  [[noreturn]] void RefuseCount(size_t found) const { RefuseCount(expected_, found); }

  [[noreturn, gnu::noinline]] static void RefuseCount(size_t expected, size_t found) {
    throw BadRecord("expected " + std::to_string(expected) +
                    (expected == 1 ? " field" : " fields") + " but found " + std::to_string(found));
  }

  const char* at_;
  const char* end_;
  std::optional<char> separator_;
  size_t expected_;
  size_t fields_ = 0;
};

}  // namespace detail

// A line without its ending. It, and every view taken from it, is valid until the mapper returns.
class Line {
 public:
  explicit Line(const raw::Record& record, std::optional<raw::Host> host = std::nullopt)
      : text_(record.KeyBytes()), host_(host) {}

  std::string_view Text() const { return text_; }

  // Where it starts in its file, in bytes after decompression: the key of Hadoop's TextInputFormat.
  uint64_t Offset() const {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    const uint64_t offset = host_ ? host_->OffsetOf({text_.data(), 0, 0}) : 0;
    const bool follows_mark = offset == kByteOrderMark.size() &&
                              std::string_view(text_.data() - offset, offset) == kByteOrderMark;
    return follows_mark ? 0 : offset;
  }

  // Whether it holds nothing but spaces and tabs.
  bool IsBlank() const {
    for (const char byte : text_) {
      if (!detail::IsBlank(byte)) return false;
    }
    return true;
  }

  // Reads exactly these fields, cut at runs of spaces and tabs or at each `separator`. Blanks
  // around a field do not matter. Parse<int, double>() gives a tuple, Parse<int>() an int, and
  // Parse<MyStruct>() fills the struct. Throws BadRecord, saying which field is wrong and why.
  template <class First, class... Rest>
  [[gnu::always_inline]] auto Parse(std::optional<char> separator = std::nullopt) const {
    using Result = std::conditional_t<sizeof...(Rest) == 0, First, std::tuple<First, Rest...>>;
    Result result{};
    detail::FieldReader reader(text_, separator, detail::kFieldCount<Result>);
    detail::ForEachField(
        result, [&](auto& field, auto) __attribute__((always_inline)) { reader.Read(field); });
    reader.ExpectEnd();
    return result;
  }

  // Calls `visit(std::string_view)` for each run of bytes between spaces and tabs.
  template <class Visit>
  void ForEachWord(Visit visit) const {
    const char* const text = text_.data();
    size_t start = 0;
    for (size_t block = 0; block <= text_.size(); block += 64) {
      uint64_t stops = detail::Match64(text + block, ' ', '\t');
      if (const size_t left = text_.size() - block; left < 64) {
        stops = (stops & ((uint64_t{1} << left) - 1)) | uint64_t{1} << left;
      }
      for (; stops != 0; stops &= stops - 1) {
        const size_t stop = block + static_cast<size_t>(std::countr_zero(stops));
        if (stop != start) visit(std::string_view(text + start, stop - start));
        start = stop + 1;
      }
    }
  }

 private:
  std::string_view text_;
  std::optional<raw::Host> host_;
};

// For Job::Map: the mapper gets each file as one Line, whatever bytes it holds.
struct WholeFiles {};

// For Job::Map: the mapper gets each run of so many bytes as a Line, as in TeraSort's files.
struct FixedLength {
  uint32_t bytes;
};

}  // namespace faro
