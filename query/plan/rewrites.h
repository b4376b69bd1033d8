// Turns bound stages into the steps of a job, with as little work as gives the same rows.
#pragma once

#include <deque>

#include "query/plan/stage_builder.h"

namespace faro::query {

// Has each stage write only the columns that a later one reads, and the last those of `result`.
// Then it points each request at its cell in the rows that come. Returns each stage's columns.
std::vector<std::vector<AttributeId>> DropUnusedColumns(std::deque<StageBuilder>& stages,
                                                        Catalog& catalog,
                                                        const std::vector<AttributeId>& result);

// A stage whose rows already come in its order joins the step before it, and so costs no shuffle
// and no disk. A row-wise stage always does, or else goes into the first step's maps. That step
// shuffles unless it only filters and `may_skip_shuffle`. It takes the stages.
std::vector<Step> FuseStages(std::deque<StageBuilder>& stages, bool may_skip_shuffle);

}  // namespace faro::query
