// Converts what Emit is given to the job's key or value, and never changes a number on the way.
#pragma once

#include <faro/detail/describe.h>
#include <faro/errors.h>

#include <cmath>
#include <limits>
#include <utility>

namespace faro::detail {

// An enumeration converts to a number only if it is unscoped.
template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class To, class From>
bool Survives(From number) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::floating_point<To>) {
    // A long double holds every integer of 64 bits.
    using Wide = std::conditional_t<(sizeof(From) < 8), double, long double>;
    if constexpr (std::floating_point<From>) {
      if (!std::isfinite(number)) return true;
      if (std::abs(number) > Limits::max()) return false;
    }
    return static_cast<Wide>(static_cast<To>(number)) == static_cast<Wide>(number);
  } else if constexpr (std::floating_point<From>) {
    return number >= static_cast<From>(Limits::min()) &&
           number < std::ldexp(From{1}, Limits::digits) && number == std::trunc(number);
  } else if constexpr (std::same_as<To, char> ||
                       (std::same_as<From, char> && sizeof(To) == 1 && !std::same_as<To, bool>)) {
    // A char is a byte, of either sign.
    return std::cmp_greater_equal(+number, INT8_MIN) && std::cmp_less_equal(+number, UINT8_MAX);
  } else {
    return std::cmp_greater_equal(+number, +Limits::min()) &&
           std::cmp_less_equal(+number, +Limits::max());
  }
}

template <class To, class From>
[[noreturn, gnu::noinline]] void RefuseNumber(From number) {
  std::string type = std::same_as<To, float> ? "float" : std::same_as<To, bool> ? "bool" : "double";
  if (std::integral<To> && !std::same_as<To, bool>)
    type = (std::is_signed_v<To> ? "int" : "uint") + std::to_string(8 * sizeof(To)) + "_t";
  using Shown = std::conditional_t<std::same_as<From, long double>, double, decltype(+number)>;
  throw Error("Emit was given " + Describe(static_cast<Shown>(number)) + " where the job has " +
                  (type[0] == 'i' ? "an " : "a ") + type + ", which cannot hold it",
              "use a wider type in the Job's key or value; to lose the rest on purpose, emit "
              "static_cast<" +
                  type + ">(...)");
}

template <class T>
struct BracedFields;

// A struct may also come as a tuple of its fields, as Line::Parse gives them.
template <class From, class To>
concept ConvertsTo = std::convertible_to<const From&, To> || std::same_as<From, BracedFields<To>> ||
                     (Struct<To> && kIsA<From, std::tuple>);

template <class To, class From>
decltype(auto) ConvertExactly(const From& from) {
  if constexpr (std::same_as<From, To>) {
    return (from);
  } else if constexpr (kIsA<From, BracedFields>) {
    return (from.value);
  } else if constexpr (std::is_arithmetic_v<To> && Number<From>) {
    if (!Survives<To, std::conditional_t<std::is_enum_v<From>, decltype(+from), From>>(from))
        [[unlikely]] {
      RefuseNumber<To>(+from);
    }
    return static_cast<To>(from);
  } else if constexpr (Optional<To> && Optional<From>) {
    return from ? To(ConvertExactly<typename To::value_type>(*from)) : To();
  } else if constexpr (Optional<To> && (Number<From> || Tuple<From>)) {
    return To(ConvertExactly<typename To::value_type>(from));
  } else if constexpr (Composite<To> && Tuple<From>) {
    static_assert(kFieldCount<From> == kFieldCount<To>, "the tuple must have every field");
    return [&]<size_t... I>(std::index_sequence<I...>) {
      return To{ConvertExactly<FieldType<To, I>>(std::get<I>(from))...};
    }(std::make_index_sequence<kFieldCount<To>>());
  } else {
    return [&]() -> To { return from; }();
  }
}

// Takes the braces of Emit({year, temp}), within which a compiler may narrow with only a warning.
template <class T>
struct BracedFields {
  template <class... Fields, size_t... I>
  static constexpr bool Fit(std::index_sequence<I...> /*indexes*/) {
    return (std::convertible_to<const Fields&, FieldType<T, I>> && ...);
  }

  template <class... Fields>
    requires(sizeof...(Fields) == kFieldCount<T> && sizeof...(Fields) != 0 &&
             Fit<Fields...>(std::index_sequence_for<Fields...>()))
  BracedFields(const Fields&... fields)
      : value(ConvertExactly<T>(std::tuple<const Fields&...>(fields...))) {}

  T value;
};

// The type that braces make where a T is wanted.
template <class T>
struct BracedOf : std::type_identity<T> {};
template <Composite T>
struct BracedOf<T> : std::type_identity<BracedFields<T>> {};

// Of two overloads that are otherwise as good, the one that also has this constraint is chosen.
template <class T>
concept Preferred = true;

}  // namespace faro::detail
