// The conditions of --where and --filter, as tests that a reader of files can do itself, and so
// leave folders and row groups unread.
#pragma once

#include "query/plan/calculation_builder.h"

namespace faro::query {

// Of --where. Throws a usage Error.
TestSpec ParseCondition(const ColumnNames& names, const std::string& condition);

// The parts of a condition that `and` joins, in order.
std::vector<const expressions::Syntax*> Conjuncts(const expressions::Syntax& condition);

// The tests that mean the same as a part of the expression, or none. Only a column that is compared
// with literals has any. Throws a usage Error.
std::vector<TestSpec> AsTests(const Expression& expression, const expressions::Syntax& part,
                              Catalog& catalog, const BindOptions& options, const Scope& scope);

}  // namespace faro::query
