// Cuts an expression into tokens.
#pragma once

#include "query/expressions/syntax.h"

namespace faro::expressions {

struct Token {
  enum class Kind : uint8_t { kEnd, kNumber, kString, kWord, kQuotedName, kSign };

  Kind kind = Kind::kEnd;
  std::string text;    // Without its quotes.
  std::string folded;  // Of a word or a sign, in lower case.
  Span span;
};

// The last is kEnd. Throws Mistake.
std::vector<Token> Tokenise(std::string_view text);

}  // namespace faro::expressions
