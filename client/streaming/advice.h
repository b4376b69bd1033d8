// Finds what Hadoop accepts in silence, though it does not do what its author meant.
#pragma once

#include "client/options/command.h"
#include "common/hadoop/config.h"

namespace faro::streaming {

struct Advice {
  std::string code;  // Part of Faro's public surface.
  std::string message;
};

// About the command line, and about the names and values of properties.
std::vector<Advice> AdviseOnWording(const Arguments& arguments, const Properties& properties,
                                    const Config& config);

// About options for partitioning, sorting and reducing that have no effect.
std::vector<Advice> AdviseOnShuffle(const Properties& properties, const Config& config);

}  // namespace faro::streaming
