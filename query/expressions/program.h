// Expressions once they are checked: a list of instructions, each of which reads earlier ones.
#pragma once

#include <faro/raw/options.h>

namespace faro::expressions {

struct Instruction {
  enum class Kind : uint8_t {
    kLiteral,
    kColumn,  // Reads a cell. With a type of CellKind::kUnknown, it only sees whether it is
              // missing.
    kState,   // What a scan had at the row before. Whoever runs the program sets it.
    kCall,
  };

  Kind kind = Kind::kLiteral;
  raw::CellType type;
  std::string text;  // A literal's value, or else the start of its own text, for messages.
  raw::Column column;
  uint32_t overload = 0;  // Among Overloads().
  std::vector<uint32_t> arguments;
  bool is_constant = false;
  bool uses_state = false;
};

using Program = std::vector<Instruction>;

}  // namespace faro::expressions
