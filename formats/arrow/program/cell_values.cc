#include "formats/arrow/program/cell_values.h"

#include <arrow/visit_type_inline.h>

#include <charconv>

#include "formats/values/short_number.h"

namespace faro::arrow_program {
namespace {

template <class Number>
std::optional<Number> WholeText(std::string_view text, auto... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// Visits a type.
class ValueMaker {
 public:
  ValueMaker(const arrow::Field& field, std::span<const std::string_view> cells)
      : field_(field), cells_(cells) {}

  std::shared_ptr<arrow::Array> Make() {
    const bool is_extension = field_.type()->id() == arrow::Type::EXTENSION;
    const Type stored =
        is_extension ? static_cast<const arrow::ExtensionType&>(*field_.type()).storage_type()
                     : field_.type();
    builder_ = Checked(arrow::MakeBuilder(stored));
    Check(builder_->Reserve(std::ssize(cells_)));
    Check(arrow::VisitTypeInline(*stored, this));
    const std::shared_ptr<arrow::Array> values = Checked(builder_->Finish());
    if (arrow::is_string(stored->id()) && !values->ValidateFull().ok()) {
      throw FatalError(
          "Parquet's text has to be UTF-8, and that of column " + field_.name() + " is not",
          "name the input's encoding with --encoding, or write CSV");
    }
    return is_extension ? arrow::ExtensionType::WrapArray(field_.type(), values) : values;
  }

  template <class T>
  arrow::Status Visit([[maybe_unused]] const T& type) {
    if constexpr (std::same_as<T, arrow::TimestampType>) {
      Each<T>([&](std::string_view text) { return Ticks(text, text, PlacesOf(type.unit())); });
    } else if constexpr (arrow::is_time_type<T>::value) {
      Each<T>([&](std::string_view text) {
        const std::string moment =
            "1970-01-01 " + std::string(text) + std::string(raw::kPadding, ' ');
        return Narrow<typename T::c_type>(
            Ticks(text, {moment.data(), moment.size() - raw::kPadding}, PlacesOf(type.unit())));
      });
    } else if constexpr (std::same_as<T, arrow::Date32Type>) {
      Each<T>([&](std::string_view text) {
        ShortNumber seconds;
        return moments_(text, seconds) ? Narrow<int32_t>(seconds.units / 86'400)
                                       : WholeText<int32_t>(text);
      });
    } else if constexpr (std::same_as<T, arrow::BooleanType>) {
      Each<T>([](std::string_view text) {
        return std::optional(text.starts_with('t') || text.starts_with('T'));
      });
    } else if constexpr (arrow::is_integer_type<T>::value || std::same_as<T, arrow::DurationType> ||
                         std::same_as<T, arrow::FloatType> || std::same_as<T, arrow::DoubleType>) {
      Each<T>([](std::string_view text) { return WholeText<typename T::c_type>(text); });
    } else if constexpr (std::same_as<T, arrow::Decimal128Type> ||
                         std::same_as<T, arrow::Decimal256Type>) {
      Each<T>([&](std::string_view text) {
        return DecimalOf<typename arrow::TypeTraits<T>::CType>(text, type);
      });
    } else if constexpr (std::same_as<T, arrow::FixedSizeBinaryType>) {
      Each<T>([&](std::string_view text) {
        const std::string bytes = IsUuid(*field_.type()) ? UuidBytes(text) : std::string(text);
        return std::ssize(bytes) == type.byte_width() ? std::optional(bytes) : std::nullopt;
      });
    } else if constexpr (arrow::has_string_view<T>::value && !arrow::is_decimal_type<T>::value) {
      Each<T>([](std::string_view text) { return std::optional(text); });
    } else {
      return builder_->AppendNulls(std::ssize(cells_));
    }
    return arrow::Status::OK();
  }

 private:
  template <class T>
  void Each(auto parse) {
    auto& builder = static_cast<typename arrow::TypeTraits<T>::BuilderType&>(*builder_);
    for (const std::string_view text : cells_) {
      if (text.data() == nullptr) {
        Check(builder.AppendNull());
      } else if (const auto value = parse(text)) {
        Check(builder.Append(*value));
      } else {
        throw FatalError(raw::Quote(text) + " does not fit the Parquet column " + field_.name() +
                             ", of type " + field_.type()->ToString(),
                         "write CSV or JSON Lines, which hold any value");
      }
    }
  }

  template <class Integer>
  static std::optional<Integer> Narrow(std::optional<int64_t> number) {
    return number && std::in_range<Integer>(*number) ? std::optional(static_cast<Integer>(*number))
                                                     : std::nullopt;
  }

  std::optional<int64_t> Ticks(std::string_view text, std::string_view as_moment, int places) {
    ShortNumber seconds;
    if (!moments_(as_moment, seconds)) return WholeText<int64_t>(text);
    int64_t ticks = 0;
    const bool fits =
        std::cmp_less_equal(seconds.places, places) &&
        !__builtin_mul_overflow(seconds.units,
                                kPowersOfTen[static_cast<size_t>(places) - seconds.places], &ticks);
    return fits ? std::optional(ticks) : std::nullopt;
  }

  template <class Decimal>
  static std::optional<Decimal> DecimalOf(std::string_view text, const arrow::DecimalType& type) {
    Decimal read;
    int32_t digits = 0;
    int32_t places = 0;
    if (!Decimal::FromString(text, &read, &digits, &places).ok() ||
        digits > Decimal::kMaxPrecision || std::abs(places - type.scale()) > Decimal::kMaxScale)
      return std::nullopt;
    const arrow::Result<Decimal> scaled = read.Rescale(places, type.scale());
    return scaled.ok() && scaled->FitsInPrecision(type.precision()) ? std::optional(*scaled)
                                                                    : std::nullopt;
  }

  static std::string UuidBytes(std::string_view text) {
    std::string bytes;
    for (; text.size() >= 2; text.remove_prefix(2)) {
      if (text[0] == '-' && text.size() > 2) text.remove_prefix(1);
      bytes += static_cast<char>(WholeText<uint8_t>(text.substr(0, 2), 16).value_or(0));
    }
    return bytes;
  }

  const arrow::Field& field_;
  std::span<const std::string_view> cells_;
  std::unique_ptr<arrow::ArrayBuilder> builder_;
  IsoMomentParser moments_;
};

}  // namespace

std::shared_ptr<arrow::Array> MakeValues(const arrow::Field& field,
                                         std::span<const std::string_view> cells) {
  return ValueMaker(field, cells).Make();
}

}  // namespace faro::arrow_program
