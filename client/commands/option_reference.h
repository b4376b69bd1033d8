// The page docs/options.md, in Markdown.
#pragma once

#include <string>

#include "client/options/command.h"

namespace faro {

// A section for each command with its own options, and then one for each group that they share.
std::string OptionReference(const Command& root);

}  // namespace faro
