// What a function or an operator has to provide. Each is a few lines of a file in builtins/.
#pragma once

#include <any>
#include <functional>

#include "common/errors/error.h"
#include "query/expressions/conversions.h"
#include "query/expressions/program.h"

namespace faro::expressions {

// The rows of a batch that are to be evaluated, in order.
using Selection = std::span<const uint16_t>;

// The values of one instruction: one for each row of the batch, or for a constant one for all.
struct Register {
  Value& operator[](size_t row) const { return values[row & mask]; }

  Value* values = nullptr;
  size_t mask = 0;
  const Instruction* instruction = nullptr;
};

// One use of a function.
struct Call {
  const CellType& TypeOfArgument(size_t number) const {
    return arguments[number].instruction->type;
  }
  const CellType& ResultType() const { return result.instruction->type; }

  // Has a failure that the function made say where it came from.
  Value Own(const Value& value) const {
    return {value.low, value.high, value.state == Value::kFailed ? position : value.places,
            value.state};
  }

  // Null or a failure, if any argument is one.
  [[gnu::noinline]] const Value* FirstAbsent(size_t row) const {
    const Value* absent = nullptr;
    for (const Register& argument : arguments) {
      if (argument[row].state > (absent != nullptr ? absent->state : Value::kPresent))
        absent = &argument[row];
    }
    return absent;
  }

  std::vector<Register> arguments;
  Register result;
  uint32_t position;  // In the program.
  Arena* arena;
  Clocks clocks;      // Of its first argument or its result that has a zone.
  std::any prepared;  // For the function to keep anything between rows.
};

using Kernel = void (*)(Call& call, Selection rows);

// So that the loop which calls it stays small.
[[gnu::noinline]] inline void RunApart(Kernel kernel, Call& call, Selection rows) {
  kernel(call, rows);
}

// Whether both are numbers of one word, with the same places.
inline bool AreAlikeWords(const Value& a, const Value& b) {
  return ((a.high ^ a.Word() >> 63) | (b.high ^ b.Word() >> 63) | (a.places ^ b.places) | a.state |
          b.state) == 0;
}

// The kernel of `Value f([Call&,] const Value&...)`, which sees only values that are present.
template <auto kFunction, size_t kArity>
[[gnu::flatten]] void Strict(Call& call, Selection rows) {
  [&]<size_t... kPlaces>(std::index_sequence<kPlaces...>) {
    const std::array<Register, kArity> arguments{call.arguments[kPlaces]...};
    const Register result = call.result;
    for (const size_t row : rows) {
      if ((arguments[kPlaces][row].state | ... | 0) != Value::kPresent) [[unlikely]] {
        result[row] = *call.FirstAbsent(row);
      } else if constexpr (requires { kFunction(call, arguments[kPlaces][row]...); }) {
        result[row].Set(call.Own(kFunction(call, arguments[kPlaces][row]...)));
      } else {
        result[row].Set(call.Own(kFunction(arguments[kPlaces][row]...)));
      }
    }
  }(std::make_index_sequence<kArity>());
}

// The kernel of a function with a fast path. `bool quick(const Value&..., Value& result)` says
// whether it could give the result, and the rows for which it could not are left to the other
// kernel.
template <auto kQuick, size_t kArity, Kernel kOtherwise>
[[gnu::flatten]] void Quickly(Call& call, Selection rows) {
  [&]<size_t... kPlaces>(std::index_sequence<kPlaces...>) {
    const std::array<Register, kArity> arguments{call.arguments[kPlaces]...};
    const Register results = call.result;
    for (const uint16_t& row : rows) {
      if (Value result; kQuick(arguments[kPlaces][row]..., result)) [[likely]] {
        results.values[row].Set(result);
      } else {
        RunApart(kOtherwise, call, {&row, 1});
      }
    }
  }(std::make_index_sequence<kArity>());
}

// The kernel of `Value f(Call&, size_t row)`, which deals with nulls and failures itself.
template <auto kFunction>
[[gnu::flatten]] void ByRow(Call& call, Selection rows) {
  const Register result = call.result;
  for (const size_t row : rows) result[row].Set(kFunction(call, row));
}

// Likewise, but as with Strict it is called only if all its arguments are present.
template <auto kFunction>
void StrictByRow(Call& call, Selection rows) {
  for (const size_t row : rows) {
    const Value* const absent = call.FirstAbsent(row);
    call.result[row] = absent != nullptr ? *absent : call.Own(kFunction(call, row));
  }
}

// What a parameter takes. An argument is converted to it, where SQL would.
enum class Takes : uint8_t {
  kBool,
  kWhole,
  kExact,
  kReal,
  kText,
  kPrinted,  // Anything, as its text.
  kDate,
  kMoment,  // A date or a time.
  kLength,
  kList,
  kAny,
  kPresence,  // Anything, of which it asks only whether it is null.
  // These all get one type. For the last two, that is the type of a list's elements.
  kSame,
  kSameExact,
  kSameReal,
  kSameMoment,
  kElement,
  kSameList,
};

// What is known of a call before any row is read.
struct Signature {
  // The text of a literal.
  std::optional<std::string_view> Literal(size_t number) const {
    if (number >= arguments.size() || arguments[number]->kind != Instruction::Kind::kLiteral ||
        arguments[number]->type.kind == CellKind::kNull)
      return std::nullopt;
    return arguments[number]->text;
  }
  const CellType& operator[](size_t number) const { return arguments[number]->type; }

  std::vector<const Instruction*> arguments;
  std::string_view time_zone;  // Of an instant that the function makes.
};

// It may throw a usage Error, for a literal that the function cannot take.
using ResultRule = CellType (*)(const Signature& call);

template <CellKind kKind>
CellType Always(const Signature& /*call*/) {
  return TypeOf(kKind);
}

template <size_t kNumber>
CellType LikeArgument(const Signature& call) {
  return Widened(call[kNumber]);
}

struct Overload {
  std::string_view names;  // With commas between them.
  std::vector<Takes> parameters;
  ResultRule result;
  Kernel kernel;
  uint8_t optional = 0;  // So many of the last parameters may be left out,
  bool repeats = false;  // or the last may come any number of times.
};

// All of them. Of those with one name, the first that fits a call is taken.
std::span<const Overload> Overloads();

std::vector<Overload> ArithmeticBuiltins();
std::vector<Overload> ListBuiltins();
std::vector<Overload> LogicBuiltins();
std::vector<Overload> NumberBuiltins();
std::vector<Overload> PatternBuiltins();
std::vector<Overload> TextBuiltins();
std::vector<Overload> TimeBuiltins();

// For a kWhole argument that counts or places something. One that is beyond any text is clamped.
inline int64_t CountIn(const Value& value) {
  constexpr int64_t kMost = int64_t{1} << 40;
  const __int128_t whole = value.places == 0 ? value.Units() : value.Units() / kTens[value.places];
  return static_cast<int64_t>(std::clamp<__int128_t>(whole, -kMost, kMost));
}

}  // namespace faro::expressions
