#include "formats/arrow/program/cell_texts.h"

#include <arrow/visit_array_inline.h>

#include <charconv>
#include <cmath>

#include "formats/arrow/program/column_types.h"
#include "formats/values/short_number.h"

namespace faro::arrow_program {
namespace {

constexpr int64_t kSecondsInDay = 86'400;
constexpr size_t kLongestValue = 128;

int64_t FloorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

char* PutTwoDigits(char* out, int64_t number) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
  return out + 2;
}

// Neighbours are often of one day.
class DateWriter {
 public:
  static bool Holds(int64_t day) { return day >= -719'528 && day <= 2'932'896; }

  char* operator()(char* out, int64_t day) {
    if (std::exchange(day_, day) != day)
      raw::FormatNumber(text_.data(), Date(std::chrono::days(day)));
    std::memcpy(out, text_.data(), 16);
    return out + 10;
  }

 private:
  int64_t day_ = INT64_MIN;
  std::array<char, raw::kMaxNumberWidth + 16> text_{};
};

template <int kPlaces>
char* PutTimeOfDay(char* out, int64_t ticks) {
  const auto seconds = static_cast<uint32_t>(ticks / kPowersOfTen[kPlaces]);
  out = detail::Store(PutTwoDigits(out, seconds / 3600), ':');
  out = PutTwoDigits(detail::Store(PutTwoDigits(out, seconds / 60 % 60), ':'), seconds % 60);
  const int64_t fraction = ticks % kPowersOfTen[kPlaces];
  if (fraction == 0) return out;
  char* end = raw::FormatNumber(out, kPowersOfTen[kPlaces] + fraction);
  *out = '.';
  while (end[-1] == '0') --end;
  return end;
}

char* PutDecimal(char* out, std::string_view units, size_t places) {
  if (units.starts_with('-')) {
    *out++ = '-';
    units.remove_prefix(1);
  }
  if (places == 0) return raw::Copy(out, units);
  const size_t whole = units.size() - std::min(units.size(), places);
  out = detail::Store(raw::Copy(out, whole == 0 ? "0" : units.substr(0, whole)), '.');
  return raw::Copy(std::fill_n(out, places - (units.size() - whole), '0'), units.substr(whole));
}

// Visits an array by its type.
class TextAdder {
 public:
  TextAdder(const arrow::Array& array, bool marked, size_t limit, raw::ByteBuilder& cells,
            size_t ends)
      : whole_(array), marked_(marked), limit_(limit), cells_(cells), ends_(ends) {}

  void Add(const arrow::Array& array) {
    if (IsUuid(*array.type())) is_uuid_ = true;
    Check(arrow::VisitArrayInline(array, this));
  }

  arrow::Status Visit(const arrow::DictionaryArray& array) {
    dictionary_ = &array;
    return arrow::VisitArrayInline(*array.dictionary(), this);
  }

  arrow::Status Visit(const arrow::ExtensionArray& array) {
    return arrow::VisitArrayInline(*array.storage(), this);
  }

  template <class Array>
  arrow::Status Visit(const Array& array) {
    using Type = typename Array::TypeClass;
    if constexpr (std::same_as<Type, arrow::TimestampType> || arrow::is_time_type<Type>::value) {
      ByUnit(array, static_cast<const Type&>(*array.type()).unit());
    } else if constexpr (std::same_as<Type, arrow::Date32Type>) {
      Each(array, [&](char* out, int64_t i) {
        return DateWriter::Holds(array.Value(i)) ? dates_(out, array.Value(i))
                                                 : raw::FormatNumber(out, array.Value(i));
      });
    } else if constexpr (std::same_as<Type, arrow::BooleanType>) {
      Each(array,
           [&](char* out, int64_t i) { return raw::Copy(out, array.Value(i) ? "true" : "false"); });
    } else if constexpr (arrow::is_integer_type<Type>::value ||
                         std::same_as<Type, arrow::DurationType>) {
      Each(array, [&](char* out, int64_t i) { return raw::FormatNumber(out, +array.Value(i)); });
    } else if constexpr (std::same_as<Type, arrow::FloatType> ||
                         std::same_as<Type, arrow::DoubleType>) {
      Each(array, [&](char* out, int64_t i) { return PutReal(out, array.Value(i)); });
    } else if constexpr (std::same_as<Type, arrow::Decimal128Type> ||
                         std::same_as<Type, arrow::Decimal256Type>) {
      Decimals<typename arrow::TypeTraits<Type>::CType>(array,
                                                        static_cast<const Type&>(*array.type()));
    } else if constexpr (arrow::has_string_view<Type>::value &&
                         !arrow::is_decimal_type<Type>::value) {
      Texts(array);
    } else {
      Each(array, [](char* out, int64_t /*i*/) { return out; });
    }
    return arrow::Status::OK();
  }

 private:
  void StoreEnd(int64_t row, size_t end) {
    detail::Store(
        cells_.Room(0) - cells_.Size() + ends_ + static_cast<size_t>(row) * sizeof(uint32_t),
        static_cast<uint32_t>(end));
  }

  // Texts lie one after another already. Returns false if any needs more than a copy.
  bool AddAllAtOnce(const arrow::BinaryArray& array) {
    if (dictionary_ != nullptr || array.null_count() != 0 ||
        std::cmp_greater(array.total_values_length(), limit_))
      return false;
    size_t end = cells_.Size();
    for (int64_t row = 0; row < array.length(); ++row) {
      const std::string_view text = array.GetView(row);
      if (marked_ && (text.empty() || raw::EndsInMark(text))) return false;
      StoreEnd(row, end += text.size());
    }
    cells_.Add({array.GetView(0).data(), end - cells_.Size()});
    return true;
  }

  // `add` gets the index of each value that is not null.
  void EachIndex(const arrow::Array& values, auto add) {
    const bool may_be_null = whole_.null_count() != 0 || values.null_count() != 0;
    const int64_t rows = whole_.length();
    for (int64_t row = 0; row < rows && cells_.Size() <= limit_; ++row) {
      if (!may_be_null || whole_.IsValid(row)) {
        const int64_t index = dictionary_ != nullptr ? dictionary_->GetValueIndex(row) : row;
        if (!may_be_null || values.IsValid(index)) add(index);
      }
      StoreEnd(row, cells_.Size());
    }
  }

  void Each(const arrow::Array& values, auto put) {
    EachIndex(values, [&](int64_t i) { cells_.Extend(put(cells_.Room(kLongestValue), i)); });
  }

  // A whole number keeps a point, so that it stays a real in JSON.
  static char* PutReal(char* out, auto real) {
    if (std::isnan(real)) return raw::Copy(out, "NaN");
    const bool is_plain = real == 0 || (std::abs(real) >= 1e-4 && std::abs(real) < 1e16);
    char* const end =
        std::to_chars(out, out + kLongestValue, real,
                      is_plain ? std::chars_format::fixed : std::chars_format::scientific)
            .ptr;
    return is_plain && std::find(out, end, '.') == end ? raw::Copy(end, ".0") : end;
  }

  void Texts(const auto& array) {
    if (is_uuid_) {
      Each(array, [&](char* out, int64_t i) { return PutUuid(out, array.GetView(i)); });
      return;
    }
    if constexpr (std::derived_from<std::decay_t<decltype(array)>, arrow::BinaryArray>) {
      if (AddAllAtOnce(array)) return;
    }
    EachIndex(array, [&](int64_t i) {
      const std::string_view text = array.GetView(i);
      cells_.Add(text);
      if (marked_ && (text.empty() || raw::EndsInMark(text)))
        cells_.Add(static_cast<char>(raw::CellKind::kText));
    });
  }

  static char* PutUuid(char* out, std::string_view bytes) {
    for (size_t i = 0; i < bytes.size(); ++i) {
      if (i == 4 || i == 6 || i == 8 || i == 10) *out++ = '-';
      for (const int shift : {4, 0}) *out++ = "0123456789abcdef"[bytes[i] >> shift & 15];
    }
    return out;
  }

  template <class Decimal>
  void Decimals(const auto& array, const arrow::DecimalType& type) {
    const auto places = static_cast<size_t>(std::clamp(type.scale(), 0, type.precision()));
    Each(array, [&](char* out, int64_t i) {
      if (type.precision() > 18)
        return PutDecimal(out, Decimal(array.GetValue(i)).ToIntegerString(), places);
      std::array<char, raw::kMaxNumberWidth> units{};
      return PutDecimal(
          out,
          {units.data(),
           raw::FormatNumber(units.data(), detail::Load<int64_t>(array.GetView(i).data()))},
          places);
    });
  }

  void ByUnit(const auto& array, arrow::TimeUnit::type unit) {
    if (unit == arrow::TimeUnit::SECOND) Times<0>(array);
    if (unit == arrow::TimeUnit::MILLI) Times<3>(array);
    if (unit == arrow::TimeUnit::MICRO) Times<6>(array);
    if (unit == arrow::TimeUnit::NANO) Times<9>(array);
  }

  template <int kPlaces>
  void Times(const auto& array) {
    constexpr int64_t kDay = kSecondsInDay * kPowersOfTen[kPlaces];
    const bool has_date = array.type_id() == arrow::Type::TIMESTAMP;
    const bool has_zone =
        has_date && !static_cast<const arrow::TimestampType&>(*array.type()).timezone().empty();
    Each(array, [&](char* out, int64_t i) {
      const int64_t ticks = array.Value(i);
      const int64_t day = FloorDivide(ticks, kDay);
      if (has_date ? !DateWriter::Holds(day) || ticks < INT64_MIN + kDay || ticks > INT64_MAX - kDay
                   : day != 0)
        return raw::FormatNumber(out, ticks);
      if (has_date) out = detail::Store(dates_(out, day), ' ');
      out = PutTimeOfDay<kPlaces>(out, ticks - day * kDay);
      return has_zone ? detail::Store(out, 'Z') : out;
    });
  }

  const arrow::Array& whole_;
  bool marked_;
  size_t limit_;
  raw::ByteBuilder& cells_;
  size_t ends_;
  const arrow::DictionaryArray* dictionary_ = nullptr;
  bool is_uuid_ = false;
  DateWriter dates_;
};

}  // namespace

void AddCellTexts(const arrow::Array& array, bool marked, size_t limit, raw::ByteBuilder& cells,
                  size_t ends) {
  TextAdder(array, marked, limit, cells, ends).Add(array);
}

}  // namespace faro::arrow_program
