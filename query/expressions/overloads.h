// Chooses which of a function's overloads a call means.
#pragma once

#include "query/expressions/terms.h"

namespace faro::expressions {

// Their numbers among Overloads().
std::vector<uint32_t> OverloadsNamed(std::string_view name);

// The call, with its arguments converted. `syntax` is its place. Throws Mistake.
Term Resolve(std::string_view name, const Syntax& syntax, std::vector<Term> arguments,
             Terms& terms);

}  // namespace faro::expressions
