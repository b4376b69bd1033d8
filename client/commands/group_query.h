// The flags of `faro group` as a query.
#pragma once

#include "client/options/command.h"
#include "proto/query.pb.h"

namespace faro {

// Those that each step between two --then has for itself.
std::vector<OptionGroup> StepOptions();

// Their operators, or those of the file that the Python package gives with --query. Throws a usage
// Error for flags that do not go together.
proto::Query QueryFrom(const Arguments& arguments);

}  // namespace faro
