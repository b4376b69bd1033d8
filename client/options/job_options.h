// The options that describe a job, for every command that runs one.
#pragma once

#include "client/options/command.h"
#include "client/report/report.h"
#include "proto/job.pb.h"

namespace faro {

// JOB, --input, --output and the rest of what `run` and `submit` take to choose a job and its data.
OptionGroup JobChoiceOptions();

// How any job is run, and how it is reported.
OptionGroup ExecutionOptions();
OptionGroup ReportOptions();

// Reads the first two groups and those of format_options.h, and compiles JOB if it is a source
// file. Throws Error.
proto::JobSpec JobSpecFrom(const Arguments& arguments);

// Reads the second group alone.
proto::JobSpec ExecutionFrom(const Arguments& arguments);
ReportStyle ReportStyleFrom(const Arguments& arguments);

// A later value for a name replaces an earlier one.
void SetSetting(proto::JobSpec& spec, const std::string& name, const std::string& value);

}  // namespace faro
