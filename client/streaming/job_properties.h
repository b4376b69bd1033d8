// Turns Hadoop's options into the properties that carry them to the job.
#pragma once

#include "client/options/command.h"
#include "common/hadoop/properties.h"

namespace faro::streaming {

// Every -input, as local paths.
std::vector<std::string> InputsFrom(const Arguments& arguments);
std::string OutputFrom(const Arguments& arguments);

// From the weakest to the strongest: the defaults that scripts commonly read, -conf, -D, -jobconf,
// and the other options. Throws Error.
Properties PropertiesFrom(const Arguments& arguments);

}  // namespace faro::streaming
