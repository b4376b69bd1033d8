// The man page, the shell's completion and docs/options.md, from the same definitions as --help.
#pragma once

#include <filesystem>

#include "client/options/command.h"

namespace faro {

// The build calls this. Returns the exit status.
int WriteManual(const Command& root, const std::filesystem::path& man_page,
                const std::filesystem::path& bash_completion,
                const std::filesystem::path& option_reference);

}  // namespace faro
