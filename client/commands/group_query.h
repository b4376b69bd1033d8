// The flags of `faro group` as a query.
#pragma once

#include "client/options/command.h"
#include "proto/job.pb.h"
#include "proto/query.pb.h"

namespace faro {

// Those that each step between two --then has for itself.
std::vector<OptionGroup> StepOptions();

// Their operators, or those of the file that the Python package gives with --query. Throws a usage
// Error for flags that do not go together.
proto::Query QueryFrom(const Arguments& arguments);

// The files, and the options that hold for all steps.
OptionGroup TableOptionsOfQuery();

// Makes it the job that runs the query on those files.
void SetQuery(const Arguments& arguments, const proto::Query& query, proto::JobSpec& spec);

}  // namespace faro
