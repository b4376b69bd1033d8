#include "formats/any_file.h"

#include "formats/arrow/arrow_link.h"
#include "formats/objects/stored_file.h"
#include "formats/sequence/sequence_format.h"

namespace faro {
namespace {

LocatedLine LocateRow(const std::string& path, uint64_t offset) {
  constexpr size_t kExcerptSize = 200;
  const auto rows = OpenUpTo(path, offset + 1);
  LocatedLine found{.number = 1, .is_row = true};
  try {
    for (SourceBatch batch; !(batch = rows->Next()).Empty();) {
      for (const raw::Record& text : batch.Texts()) {
        if (rows->Position().OffsetOf(text.data) >= offset) {
          if (text.key_size != 0) found.start = text.KeyBytes().substr(0, kExcerptSize);
          return found;
        }
        ++found.number;
      }
    }
  } catch (const Error&) {
    return {.is_row = true};
  }
  return found;
}

}  // namespace

std::unique_ptr<Source> OpenLines(const RowRange& range, uint64_t memory, const std::string& ending,
                                  Expected expected) {
  if (Identify(OpenStored(range.path)).container == Container::kSequence)
    return OpenSequenceLines(range, memory);
  return std::make_unique<LineReader>(range, memory, ending, expected);
}

std::unique_ptr<Source> OpenUpTo(const std::string& path, uint64_t end) {
  static const Layout kNoCells;
  if (!IsInBlock(end))
    return std::make_unique<LineReader>(FileRange{path, 0, end}, kMemoryForLargestRecord);
  return RecogniseTableFormat({path}, kMemoryForLargestRecord)
      .read({{path, 0, end}}, kNoCells, kMemoryForLargestRecord);
}

LocatedLine Locate(const std::string& path, uint64_t offset) noexcept try {
  if (!IsInBlock(offset)) return LocateLine(path, offset);
  const LocatedLine found = LocateRow(path, offset);
  ArrowLink::EndIdle();
  return found;
} catch (const std::exception&) {
  return {};
}

}  // namespace faro
