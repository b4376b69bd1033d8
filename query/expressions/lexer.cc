#include "query/expressions/lexer.h"

#include <fmt/format.h>

#include <array>

#include "common/text/text.h"
#include "formats/values/number.h"

namespace faro::expressions {
namespace {

// Longer ones first.
constexpr auto kSigns = std::to_array<std::string_view>(
    {"::", "||", "//", "**", "<=", ">=", "<>", "!=", "==", "!~", "+", "-", "*", "/",
     "%",  "^",  "=",  "<",  ">",  "~",  "(",  ")",  "[",  "]",  ",", ".", ":"});

bool IsInWord(char byte) {
  return (byte & 0x80) != 0 || byte == '_' || IsDigit(byte) ||
         ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token Next() {
    SkipSpacing();
    const uint32_t begin = at_;
    Token token;
    if (at_ == text_.size()) {
      token.kind = Token::Kind::kEnd;
    } else if (Peek() == '\'' || Peek() == '"') {
      token.kind = Peek() == '"' ? Token::Kind::kQuotedName : Token::Kind::kString;
      token.text = TakeQuoted();
    } else if (IsDigit(Peek()) || (Peek() == '.' && IsDigit(Peek(1)))) {
      token.kind = Token::Kind::kNumber;
      token.text = TakeNumber();
    } else {
      token.kind = IsInWord(Peek()) ? Token::Kind::kWord : Token::Kind::kSign;
      IsInWord(Peek()) ? SkipWhile(IsInWord) : SkipSign();
      token.text = text_.substr(begin, at_ - begin);
      token.folded = Fold(token.text);
    }
    token.span = {begin, at_};
    return token;
  }

 private:
  char Peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  void SkipWhile(auto belongs) {
    while (at_ < text_.size() && belongs(Peek())) ++at_;
  }

  // With comments, which run from two dashes to the end of the line.
  void SkipSpacing() {
    for (;;) {
      SkipWhile([](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); });
      if (Peek() != '-' || Peek(1) != '-') return;
      SkipWhile([](char byte) { return byte != '\n'; });
    }
  }

  std::string TakeQuoted() {
    const uint32_t begin = at_;
    const char quote = text_[at_++];
    for (std::string content; at_ < text_.size(); content += text_[at_++]) {
      if (Peek() == quote && text_.substr(++at_, 1) != std::string_view(&quote, 1)) return content;
    }
    throw Mistake(begin, "this quote is never closed",
                  fmt::format("for a {0} within quotes, write {0}{0}", quote));
  }

  std::string TakeNumber() {
    const uint32_t begin = at_;
    const auto skip_digits = [this] {
      SkipWhile([this](char byte) { return IsDigit(byte) || (byte == '_' && IsDigit(Peek(1))); });
    };
    skip_digits();
    if (Peek() == '.') {
      ++at_;
      skip_digits();
    }
    const uint32_t sign = Peek(1) == '+' || Peek(1) == '-' ? 1 : 0;
    if ((Peek() | 0x20) == 'e' && IsDigit(Peek(1 + sign))) {
      at_ += 1 + sign;
      skip_digits();
    }
    if (IsInWord(Peek())) {
      throw Mistake(begin, "a number cannot run into a word",
                    "write a length of time as in interval 30 minute, and put double quotes "
                    "around a column's name that starts with a digit");
    }
    std::string digits(text_.substr(begin, at_ - begin));
    std::erase(digits, '_');
    return digits;
  }

  void SkipSign() {
    for (const std::string_view sign : kSigns) {
      if (!text_.substr(at_).starts_with(sign)) continue;
      at_ += static_cast<uint32_t>(sign.size());
      return;
    }
    throw Mistake(at_, fmt::format("{} has no meaning here", Legible(text_.substr(at_, 1), 8)),
                  Peek() == '&' || Peek() == '|' || Peek() == '!'
                      ? "write and, or and not as words"
                      : "put text in single quotes, and a column's name in double ones");
  }

  std::string_view text_;
  uint32_t at_ = 0;
};

}  // namespace

std::vector<Token> Tokenise(std::string_view text) {
  Lexer lexer(text);
  std::vector<Token> tokens;
  while (tokens.emplace_back(lexer.Next()).kind != Token::Kind::kEnd) {
  }
  return tokens;
}

}  // namespace faro::expressions
