// What a file is, by its first bytes and its name. Everything here throws Error, which names it.
#pragma once

#include "common/files/file.h"
#include "formats/codecs/codec.h"

namespace faro {

// The formats that are not streams of text, and that compress their own parts.
enum class Container : uint8_t { kNone, kParquet, kSequence, kBatches };

struct FileKind {
  Codec codec = Codec::kNone;
  Container container = Container::kNone;
};

// Refuses a format that Faro knows and does not read, and a file that is not what its name says.
FileKind Identify(const File& file);

// How much of a file's start is looked at.
inline constexpr size_t kHeadSize = 4096;

// Each of these refuses what the one before does, and more.
enum class Expected : uint8_t {
  kAnything,
  kText,        // In any encoding. It refuses the binary formats that Faro knows.
  kNarrowText,  // UTF-16 and UTF-32, by their byte order marks.
  kPlainText,   // A start that is full of control bytes.
};

// `head` is the start of the file, after decompression.
void ExpectText(std::string_view head, Expected expected, const fs::path& path, Codec codec);

}  // namespace faro
