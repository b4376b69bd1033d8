// An expression as it was written, before any name in it has a meaning.
#pragma once

#include <faro/errors.h>

#include <optional>
#include <string>
#include <vector>

namespace faro::expressions {

inline constexpr size_t kLongestExpression = size_t{64} << 10;
inline constexpr size_t kDeepestNesting = 100;
inline constexpr size_t kMostOperations = 1000;  // Literals do not count.

// Bytes of an expression's text.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;
};

struct Syntax {
  enum class Kind : uint8_t { kNull, kBool, kNumber, kString, kName, kCall };

  bool IsCall(std::string_view name) const { return kind == Kind::kCall && text == name; }

  Kind kind = Kind::kNull;
  // A literal's value, or the name of a column, a function or an operator. These calls are special:
  //
  //   case, case of     [subject,] when, then, ... else
  //   cast, try_cast    value, the type's name, [precision, [scale]]
  //   between, in, .    in the order written
  std::string text;
  std::vector<Syntax> arguments;
  Span span;
  uint32_t caret = 0;  // Where a mistake in it is shown: at its operator, or else at its start.
};

// A usage Error about one place in an expression.
struct Mistake : Error {
  Mistake(uint32_t offset, const std::string& cause, std::string remedy = {})
      : Error(cause, std::move(remedy), Kind::kUsage), at(offset) {}

  uint32_t at;
};

// Throws Mistake.
Syntax Parse(std::string_view text);

// A name, or names with points between them, as in geo.city; or else nothing.
std::optional<std::string> DottedName(const Syntax& syntax);

// The mistake with its part of the text and a caret. `title` is as in "--add total".
Error WithCaret(const Mistake& mistake, std::string_view text, std::string_view title);

}  // namespace faro::expressions
