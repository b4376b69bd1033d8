// Chooses the columns of a stage whose rows go to Python, and the type of each.
#pragma once

#include "query/plan/binder.h"

namespace faro::query {

// For the planning task, once the stage has its keys. A type is that of the table's first values;
// or for arrays and for results, which have one type throughout, of all its values. Throws a usage
// Error.
void BindPassing(const Apply& apply, const std::vector<AttributeId>& columns,
                 bool skips_bad_records, Catalog& catalog, Binder& binder, RowPlan& plan);

}  // namespace faro::query
