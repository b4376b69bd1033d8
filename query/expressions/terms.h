// The parts of an expression while it is compiled, and the conversions that SQL makes unasked.
#pragma once

#include <map>

#include "query/expressions/compiler.h"

namespace faro::expressions {

// A column stays unread until its use says how, so that a code of digits can be text in `zip like
// '9%'` and a number in `zip > 90000`.
struct Term {
  const Syntax* syntax;
  Names::Meaning meaning;
};

// Turns any Error of `action()` into a Mistake at that place.
auto ShowingAt(uint32_t caret, auto action) {
  try {
    return action();
  } catch (const ErrorAt&) {
    throw;  // It is about a line of the input.
  } catch (const Error& error) {
    throw Mistake(caret, error.what(), error.hint);
  }
}

Reading ReadingFor(const CellType& type);

// It adds instructions to a program. Everything here throws Mistake.
class Terms {
 public:
  Terms(std::string_view text, Names& names, Program& program, const std::string& time_zone)
      : text_(text), names_(names), program_(program), time_zone_(time_zone) {}

  Term Literal(const Syntax& syntax, CellType type);
  // A string in quotes, as a literal of another type.
  Term Retyped(const Term& string, CellType type);
  Term Call(const Syntax& syntax, uint32_t overload, std::vector<uint32_t> arguments,
            CellType type);

  // Whether it is a string in quotes that has not been given a type.
  bool IsString(const Term& term) const {
    return term.syntax->kind == Syntax::Kind::kString &&
           program_[term.meaning.number].type.kind == CellKind::kText;
  }
  // Nothing unless it is a column that can be read so.
  std::optional<uint32_t> Read(const Term& term, Reading reading);
  // Its instruction, with a column as its own type.
  uint32_t Natural(const Term& term);
  CellType TypeOf(const Term& term) { return program_[Natural(term)].type; }

  // Nothing if that takes a CAST.
  std::optional<Term> Converted(const Term& term, const CellType& type);
  Term Casted(const Term& term, const CellType& type);

  Signature SignatureOf(const std::vector<uint32_t>& arguments) const;
  uint32_t CaretOf(uint32_t instruction) const;

 private:
  Term Add(const Syntax& syntax, Instruction instruction);

  std::string_view text_;
  Names& names_;
  Program& program_;
  const std::string& time_zone_;
  std::map<uint32_t, uint32_t> carets_;
};

}  // namespace faro::expressions
