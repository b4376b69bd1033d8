// The options that say how a job's input is to be read, and its output written.
#pragma once

#include "client/options/command.h"
#include "proto/job.pb.h"

namespace faro {

// `with_encoding` is for a command that calls CopyInputs.
OptionGroup InputOptions(bool with_encoding = true);
OptionGroup OutputOptions();

// Each reads one of those groups, and throws a usage Error.
void SetInputForm(const Arguments& arguments, proto::JobSpec& spec);
void SetOutputForm(const Arguments& arguments, proto::JobSpec& spec);

}  // namespace faro
