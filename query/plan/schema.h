// Tells the types of a query's columns, and how each was decided.
#pragma once

#include "proto/query.pb.h"
#include "query/plan/catalog.h"

namespace faro::query {

// Text has the types of its first rows. Throws Error.
proto::Schema SchemaOf(const std::vector<AttributeId>& columns, Catalog& catalog);

}  // namespace faro::query
