// Reads one row group's column of texts. Arrow's reader of arrays builds them a value at a time,
// which costs several times what decoding does, and it expands or hashes every dictionary.
#pragma once

#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "formats/arrow/program/conversation.h"

namespace faro::arrow_program {

class TextChunk {
 public:
  // The leaf is a column of byte arrays, and is within no other.
  TextChunk(parquet::RowGroupReader& group, int leaf, arrow::MemoryPool* pool);

  // These throw if the chunk has too few rows.
  void Skip(int64_t rows);
  // Adds the next rows as a batch has a column: as codes, if the file has them so. The buffers are
  // valid until the next call. Returns false, and is of no more use, if the texts take over
  // `most_bytes`.
  bool Read(int64_t rows, size_t most_bytes, batches::Buffers& buffers);

 private:
  class Pages;

  size_t ReadCodes(size_t rows);
  size_t ReadTexts(size_t rows);
  // `text_at` takes an index.
  bool AddTexts(size_t count, auto text_at);
  bool ExpandCodes();
  bool AddDictionary();

  Pages* pages_;  // The reader owns it.
  std::shared_ptr<parquet::ByteArrayReader> reader_;
  std::span<const parquet::ByteArray> dictionary_;
  bool has_sent_dictionary_ = false;
  size_t most_bytes_ = 0;

  std::vector<int16_t> levels_;  // Of the rows that were last decoded: 0 for a null.
  std::vector<parquet::ByteArray> texts_;
  std::vector<int32_t> codes_;

  protocol::ColumnHeader header_{};
  std::vector<uint8_t> validity_;
  std::vector<int32_t> offsets_;
  raw::ByteBuilder values_;
};

}  // namespace faro::arrow_program
