// Chooses the columns of a step whose rows go to Python, and the kind of each.
#pragma once

#include "jobs/group/options.h"

namespace faro::group {

// For the planning task. A kind is that of the table's first values, or for Arrow and for results,
// which have one kind throughout, of all its values. Throws a usage Error.
void BindPassing(const Options& options, raw::Host host, raw::Table& table, Query& query);

}  // namespace faro::group
