#include "formats/storage/file_kind.h"

#include <faro/detail/bytes.h>
#include <fmt/format.h>

#include <bitset>
#include <vector>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "formats/columns/packet.h"

namespace faro {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  std::string_view name;
  std::string_view remedy;
  size_t offset = 0;
};

constexpr std::string_view kUnpack = "unpack it first";
constexpr std::string_view kExport = "export it as CSV, JSON Lines or Parquet";
constexpr std::string_view kNameOthers = "leave it out of the input";

// Each has a byte that text does not.
constexpr std::array kUnreadFormats = std::to_array<Signature>({
    {"\x89LZO\0"sv, "an LZO archive", "unpack it with lzop -d"},
    {"7z\xBC\xAF\x27\x1C", "a 7z archive", kUnpack},
    {"Rar!\x1A\x07", "a RAR archive", kUnpack},
    {"ustar\0"sv, "a tar archive", kUnpack, 257},
    {"ustar  \0"sv, "a tar archive", kUnpack, 257},
    {"\x1F\x9D", "an archive made by compress (.Z)", kUnpack},
    {"\x5D\0\0"sv, "an lzma archive", kUnpack},
    {"\x02\x21\x4C\x18", "an lz4 archive of the legacy format", kUnpack},
    {"\xFF\x06\0\0sNaPpY"sv, "a Snappy stream, and not Hadoop's blocks", kUnpack},
    {"\x82SNAPPY\0"sv, "a snappy-java stream, and not Hadoop's blocks", kUnpack},
    {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "an Excel workbook (.xls) or another Office file",
     "save the sheet as CSV"},
    {"Obj\x01", "an Avro file", kExport},
    {"RCF\x01", "an RCFile", kExport},
    {"ARROW1\0\0"sv, "an Arrow or Feather file", kExport},
    {"SQLite format 3\0"sv, "an SQLite database", kExport},
    {"\x89HDF\r\n", "an HDF5 file", kExport},
    {"\x93NUMPY", "a NumPy array", kExport},
    {"PARE\x15", "an encrypted Parquet file", kExport},
    {"\x89PNG\r\n", "a PNG image", kNameOthers},
    {"\xFF\xD8\xFF", "a JPEG image", kNameOthers},
    {"\177ELF", "a program", kNameOthers},
});

bool HasControlBytes(std::string_view head, size_t kinds) {
  // Text has these as spacing, in colour codes, and as Hive's and ASCII's separators.
  constexpr std::string_view kInText = "\t\n\v\f\r\x1B\x01\x02\x03\x1C\x1D\x1E\x1F";
  std::bitset<' '> found;
  size_t count = 0;
  for (const char byte : head) {
    if (static_cast<uint8_t>(byte) >= ' ' || kInText.find(byte) != std::string_view::npos) continue;
    found.set(static_cast<uint8_t>(byte));
    ++count;
  }
  return found.count() >= kinds && count >= head.size() / 32;
}

bool IsPlainlyBinary(std::string_view head) {
  constexpr size_t kKindsInBinary = 8;
  return HasControlBytes(head, kKindsInBinary) ||
         head.find(std::string(32, '\0')) != std::string_view::npos;
}

void RefuseUnreadFormats(std::string_view head, const fs::path& path) {
  const auto refuse = [&](std::string_view name, std::string_view remedy) {
    throw FatalError(fmt::format("{} is {}, which Faro does not read", path.string(), name),
                     std::string(remedy));
  };
  for (const auto& [bytes, name, remedy, offset] : kUnreadFormats) {
    if (head.substr(std::min(offset, head.size())).starts_with(bytes)) refuse(name, remedy);
  }
  // These marks could open a line of text.
  if (head.starts_with("ORC") && HasControlBytes(head, 3)) refuse("an ORC file", kExport);
  if (head.starts_with("%PDF-1.") || head.starts_with("%PDF-2."))
    refuse("a PDF document", kNameOthers);
}

void RefuseWideText(std::string_view head, const fs::path& path, Codec codec) {
  const bool utf32 = head.starts_with("\xFF\xFE\0\0"sv) || head.starts_with("\0\0\xFE\xFF"sv);
  if (!utf32 && !head.starts_with("\xFF\xFE") && !head.starts_with("\xFE\xFF")) return;
  const std::string_view encoding = utf32 ? "UTF-32" : "UTF-16";
  const std::string convert = fmt::format("iconv -f {} -t UTF-8", encoding);
  const std::string file = ShellQuote(path.string());
  throw FatalError(
      fmt::format("{} is {} text, and Faro reads UTF-8 and 8-bit text", path.string(), encoding),
      fmt::format("for faro run or faro group, add --encoding {}\nor convert it: {} > {}", encoding,
                  codec == Codec::kNone
                      ? fmt::format("{} {}", convert, file)
                      : fmt::format("{} {} | {}", UnpackCommand(codec), file, convert),
                  ShellQuote(path.string() + ".utf8")));
}

bool IsSkippableFrame(std::string_view head) {
  return head.size() >= 4 && (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "*M\x18";
}

Codec CodecByMagic(std::string_view head) {
  if (head.starts_with("\x1F\x8B\x08")) return Codec::kGzip;
  if (head.starts_with("\3757zXZ\0"sv)) return Codec::kXz;
  if (head.starts_with("\x04\x22\x4D\x18")) return Codec::kLz4;
  if (head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06")) return Codec::kZip;
  // "BZh9" could open a line of text, so the first block's mark is needed too.
  if (head.size() >= 10 && head.starts_with("BZh") &&
      (head.substr(4, 6) == "1AY&SY" || head.substr(4, 6) == "\x17\x72\x45\x38\x50\x90")) {
    return Codec::kBzip2;
  }
  return IsSkippableFrame(head) || head.starts_with("\x28\xB5\x2F\xFD") ? Codec::kZstd
                                                                        : Codec::kNone;
}

// zstd and LZ4 have the same skippable frames, so the frame after them tells which it is.
Codec CodecAfterSkippableFrames(const File& file) {
  constexpr int kMostFrames = 16;
  uint64_t offset = 0;
  for (int frame = 0; frame < kMostFrames; ++frame) {
    std::array<char, 8> bytes{};
    const std::string_view head(bytes.data(), file.ReadAt(offset, bytes));
    if (!IsSkippableFrame(head))
      return CodecByMagic(head) == Codec::kLz4 ? Codec::kLz4 : Codec::kZstd;
    uint32_t size = 0;
    std::memcpy(&size, &bytes[4], sizeof size);
    offset += bytes.size() + size;
  }
  return Codec::kZstd;
}

Container ContainerByMagic(std::string_view head) {
  // The fifth byte is of the first structure's encoding.
  if (head.size() > 4 && head.starts_with("PAR1") && (head[4] == '\x15' || head[4] == '\0'))
    return Container::kParquet;
  if (head.size() > 3 && head.starts_with("SEQ") && head[3] >= 4 && head[3] <= 6)
    return Container::kSequence;
  if (head.starts_with(batches::kMagic)) return Container::kBatches;
  return Container::kNone;
}

// Hadoop's codecs have no mark, so without its suffix a file has to prove itself.
Codec CodecByTrial(const File& file, std::string_view head) {
  const bool has_sizes = head.size() > 8 && head[0] == '\0' && head[4] == '\0';
  if (!has_sizes && !head.starts_with("\x78\x9C")) return Codec::kNone;
  std::vector<char> stored(kMiB);
  stored.resize(file.ReadAt(0, stored));
  for (const Codec codec : {Codec::kDeflate, Codec::kHadoopSnappy, Codec::kHadoopLz4}) {
    std::array<char, kHeadSize> plain{};
    std::span<char> in(stored);
    std::span<char> out(plain);
    try {
      const auto decompressor = Decompressor::For(codec, 8 * kMiB);
      bool ended = false;
      for (size_t room = 0;
           !ended && !out.empty() && std::exchange(room, out.size()) != out.size();)
        ended = decompressor->Pump(in, out);
      if (out.empty() || (ended && out.size() != plain.size())) return codec;
    } catch (const std::exception&) {
      continue;
    }
  }
  return Codec::kNone;
}

}  // namespace

FileKind Identify(const File& file) {
  std::array<char, 512> bytes{};
  const std::string_view head(bytes.data(), file.ReadAt(0, bytes));
  if (IsSkippableFrame(head)) return {CodecAfterSkippableFrames(file)};
  const FileKind marked{CodecByMagic(head), ContainerByMagic(head)};
  if (marked.codec != Codec::kNone || marked.container != Container::kNone) return marked;
  RefuseUnreadFormats(head, file.Path());

  const Codec named = CodecByName(file.Path().native());
  if (named == Codec::kDeflate) return {named};
  if (named == Codec::kHadoopSnappy && head.starts_with('\0')) return {named};
  if (named == Codec::kLz4 && head.starts_with('\0')) return {Codec::kHadoopLz4};
  if (const Codec tried = CodecByTrial(file, head); tried != Codec::kNone) return {tried};
  if (named == Codec::kNone && file.Path().extension() != ".parquet") return {};
  throw FatalError(fmt::format("{} is named like a {} file, but {}", file.Path().string(),
                               named == Codec::kNone ? "Parquet" : NameOf(named),
                               head.empty() ? "it is empty" : "does not start like one"),
                   "if it is plain text, rename it; if it is damaged or truncated, get it again");
}

void ExpectText(std::string_view head, Expected expected, const fs::path& path, Codec codec) {
  if (expected == Expected::kAnything) return;
  head = head.substr(0, kHeadSize);
  if (codec != Codec::kNone) {
    RefuseUnreadFormats(head, path);
    const Codec inner = CodecByMagic(head);
    if (inner != Codec::kNone || ContainerByMagic(head) != Container::kNone) {
      throw FatalError(fmt::format("{} holds {} data within its {} data", path.string(),
                                   inner != Codec::kNone     ? NameOf(inner)
                                   : head.starts_with("SEQ") ? "SequenceFile"
                                                             : "Parquet",
                                   NameOf(codec)),
                       std::string(kUnpack));
    }
  }
  if (expected >= Expected::kNarrowText) RefuseWideText(head, path, codec);
  if (expected == Expected::kPlainText && IsPlainlyBinary(head)) {
    throw FatalError(
        path.string() + " is not text: it starts with bytes such as " + Legible(head, 24),
        "leave it out of the input, or if it is what you want read, name its format with "
        "--input-format");
  }
}

}  // namespace faro
