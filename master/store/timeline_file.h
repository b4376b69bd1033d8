// The file that holds an ended job's timeline, version 1. docs/internals/formats.md describes it.
#pragma once

#include "common/files/file.h"

namespace faro {

// `timeline` is an encoded proto::Timeline. Throws Error.
void WriteTimelineFile(const fs::path& path, std::string_view timeline);

// Returns nothing for a missing file. Throws Error for damage, or a later version of the format.
std::string ReadTimelineFile(const fs::path& path);

}  // namespace faro
