// The command line of `faro streaming`. Hadoop's options are long words after a single dash.
#pragma once

#include "client/options/command.h"

namespace faro::streaming {

// Hadoop's, and then Faro's own.
// Those that say what the job is, and then all.
OptionGroup JobOptions();
std::vector<OptionGroup> StreamingOptions();

// Hadoop takes its options after one dash or two, so Faro's are taken that way too.
std::string DeclaredName(const Command& command, const std::string& name);

// A shell command for the same job as far as the shuffle, with no -output.
std::string MapSideCommandLine(const Arguments& arguments);

}  // namespace faro::streaming
