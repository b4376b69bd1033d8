// What the job page calls a query's operators.
#pragma once

#include "proto/query.pb.h"
#include "query/plan/step_plan.h"

namespace faro::query {

// As the flags of `faro group`, such as --by shop --sort 'unit price'.
std::string WordsOf(const proto::Operator& op);
std::string FlagWords(std::string_view flag, std::string_view value);

// One for the reading of the step's input, and then one for each stage, in the order of the rows.
std::vector<raw::Operator> OperatorsOf(const Step& step, bool is_first_step);

}  // namespace faro::query
