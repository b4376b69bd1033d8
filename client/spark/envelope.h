// How `faro` and the Spark driver frame what they pass: a 32-bit little-endian address, and then a
// frame. The driver reads only the address, which is a partition or one of those below.
#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>

#include "common/connections/frame.h"

namespace faro {

inline constexpr uint32_t kToClientAsFinalFailure = 0xFFFFFFFD;  // It is not tried again.
inline constexpr uint32_t kToClient = 0xFFFFFFFE;
inline constexpr uint32_t kToClientAsFailure = 0xFFFFFFFF;

std::string Envelope(uint32_t address, const Message& message);

// Returns false at the end of the stream. Throws Error if that comes within an envelope.
bool ReadEnvelope(std::FILE* stream, Message& message);

}  // namespace faro
