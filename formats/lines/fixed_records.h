// Reads a file that is not made of lines: as records of one size, or whole.
#pragma once

#include <memory>

#include "formats/source.h"

namespace faro {

// With a `size` of 0, the range that has the file's start gives all of it. A record may hold any
// bytes, so only the file's name can say that it is compressed.
std::unique_ptr<Source> OpenFixedRecords(const FileRange& range, uint32_t size, uint64_t memory);

}  // namespace faro
