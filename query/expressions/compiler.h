// Gives an expression's names their meanings, checks its types, and makes its instructions.
#pragma once

#include "query/expressions/builtin.h"
#include "query/expressions/syntax.h"

namespace faro::expressions {

// How a column is to be read. One of text has no type of its own, and so may be read in several.
enum class Reading : uint8_t { kNatural, kText, kNumber, kMoment, kPresence };

// What names stand for. Everything here may throw a usage Error.
class Names {
 public:
  // Either an instruction, or a column that is still to be read.
  struct Meaning {
    bool is_column = false;
    uint32_t number = 0;
  };

  virtual ~Names() = default;

  virtual std::optional<Meaning> Find(const std::string& name) = 0;
  // Looks harder, and says what there is if it fails.
  virtual Meaning Require(const std::string& name) = 0;
  // An instruction of Kind::kColumn, or nothing if the column cannot be read so.
  virtual std::optional<Instruction> Read(uint32_t column, Reading reading) = 0;
};

// Adds an expression's instructions to a program, and returns the number of its result. With
// `wanted` it is converted to that type. `time_zone` is of the instants that it makes. Throws
// Mistake, for a constant that cannot be evaluated too.
uint32_t Compile(const Syntax& syntax, std::string_view text, Names& names, Program& program,
                 const std::string& time_zone, const std::optional<CellType>& wanted = {});

}  // namespace faro::expressions
