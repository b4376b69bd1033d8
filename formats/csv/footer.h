// Finds what stands below a table: notes, and a row of totals. It goes by the file's last bytes.
#pragma once

#include "formats/table_format.h"

namespace faro {

// The last bytes of all that it is given.
class FileTail {
 public:
  // `offset` is that of the first bytes.
  FileTail(uint64_t offset, size_t least_kept) : offset_(offset), least_kept_(least_kept) {}

  void Add(std::string_view bytes);
  std::string_view Text() const { return text_; }
  uint64_t Offset() const { return offset_; }

 private:
  uint64_t offset_;
  size_t least_kept_;
  std::string text_;
};

// How much of its end a file with that header needs a look at.
size_t TailSize(std::string_view header);

// Sets the shape's `data_end`, and adds to its findings and doubts. The end of a large compressed
// file is out of reach, so it sets `has_unseen_end` for that. Throws Error.
void FindFooter(const TableFile& file, const TableOptions& options, Shape& shape);

// For the reader that has come to an unseen end, and has passed its rows on. Throws Error if some
// were a footer.
std::vector<InferenceWarning> CheckUnseenEnd(const FileTail& tail, const RowRange& range,
                                             const Layout& layout, uint64_t memory);

}  // namespace faro
