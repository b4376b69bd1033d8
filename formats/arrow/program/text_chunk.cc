#include "formats/arrow/program/text_chunk.h"

#include <parquet/column_page.h>

namespace faro::arrow_program {
namespace {

const parquet::ByteArray kNullText{};  // No other lacks an address.

// Arrow gives the values that are not null side by side. This moves each to its row.
template <class Value>
void SpreadOverRows(std::span<const int16_t> levels, size_t count, Value* values, Value null) {
  for (size_t row = levels.size(); row > count; --row)
    values[row - 1] = levels[row - 1] != 0 ? values[--count] : null;
}

[[noreturn]] void RefuseShortChunk() {
  throw std::runtime_error("a row group lacks the rows that it states");
}

}  // namespace

// Tells of the page that is being decoded.
class TextChunk::Pages final : public parquet::PageReader {
 public:
  explicit Pages(std::unique_ptr<PageReader> pages) : pages_(std::move(pages)) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    page_ = pages_->NextPage();
    if (page_ && page_->type() == parquet::PageType::DICTIONARY_PAGE)
      dictionary_bytes_ = static_cast<size_t>(page_->size());
    return page_;
  }
  void set_max_page_header_size(uint32_t size) override { pages_->set_max_page_header_size(size); }

  // Whether it holds codes into a dictionary that is small enough to pass on.
  bool HasCodes(size_t most_bytes) const {
    const auto encoding = static_cast<const parquet::DataPage&>(*page_).encoding();
    return dictionary_bytes_ <= most_bytes / 2 && (encoding == parquet::Encoding::RLE_DICTIONARY ||
                                                   encoding == parquet::Encoding::PLAIN_DICTIONARY);
  }

  std::span<const uint8_t> Bytes() const {
    return page_ ? std::span(page_->data(), static_cast<size_t>(page_->size()))
                 : std::span<const uint8_t>();
  }

 private:
  std::unique_ptr<PageReader> pages_;
  std::shared_ptr<parquet::Page> page_;
  size_t dictionary_bytes_ = 0;
};

TextChunk::TextChunk(parquet::RowGroupReader& group, int leaf, arrow::MemoryPool* pool) {
  auto pages = std::make_unique<Pages>(group.GetColumnPageReader(leaf));
  pages_ = pages.get();
  reader_ = std::static_pointer_cast<parquet::ByteArrayReader>(parquet::ColumnReader::Make(
      group.metadata()->schema()->Column(leaf), std::move(pages), pool));
}

void TextChunk::Skip(int64_t rows) {
  if (rows != 0 && reader_->Skip(rows) != rows) RefuseShortChunk();
}

// These two decode up to that many rows, from one page, and return how many.
size_t TextChunk::ReadCodes(size_t rows) {
  const size_t before = codes_.size();
  codes_.resize(before + rows);
  const parquet::ByteArray* dictionary = nullptr;
  int32_t dictionary_size = 0;
  int64_t values = 0;
  rows = static_cast<size_t>(
      reader_->ReadBatchWithDictionary(static_cast<int64_t>(rows), levels_.data(), nullptr,
                                       &codes_[before], &values, &dictionary, &dictionary_size));
  if (dictionary_size != 0) dictionary_ = {dictionary, static_cast<size_t>(dictionary_size)};
  uint32_t greatest = 0;
#pragma GCC unroll 4
  for (const int32_t code : std::span(&codes_[before], static_cast<size_t>(values)))
    greatest = std::max(greatest, static_cast<uint32_t>(code));
  if (values != 0 && greatest >= dictionary_.size())
    throw std::runtime_error("a code lies outside its dictionary");
  SpreadOverRows(std::span(levels_).first(rows), static_cast<size_t>(values), &codes_[before],
                 static_cast<int32_t>(dictionary_.size()));
  codes_.resize(before + rows);
  return rows;
}

size_t TextChunk::ReadTexts(size_t rows) {
  constexpr size_t kRowsInCache = 1024;
  texts_.resize(kRowsInCache);
  int64_t values = 0;
  rows = static_cast<size_t>(reader_->ReadBatch(static_cast<int64_t>(std::min(rows, kRowsInCache)),
                                                levels_.data(), nullptr, texts_.data(), &values));
  for (parquet::ByteArray& text : std::span(texts_).first(static_cast<size_t>(values))) {
    if (text.ptr == nullptr) text.ptr = reinterpret_cast<const uint8_t*>("");
  }
  SpreadOverRows(std::span(levels_).first(rows), static_cast<size_t>(values), texts_.data(),
                 kNullText);
  return rows;
}

bool TextChunk::AddTexts(size_t count, auto text_at) {
  constexpr size_t kWideCopy = 32;
  size_t bytes = 0;
  for (size_t i = 0; i < count; ++i) bytes += text_at(i).len;
  if (values_.Size() + bytes > most_bytes_) return false;

  // A copy of one size takes no branch, and may read on where the page does.
  const auto page = reinterpret_cast<uintptr_t>(pages_->Bytes().data());
  const size_t wide_end = pages_->Bytes().size() - std::min(pages_->Bytes().size(), kWideCopy);
  const size_t first = offsets_.size() - 1;
  offsets_.resize(first + 1 + count);
  int32_t* const ends = &offsets_[first + 1];
  char* out = values_.Room(bytes);
  const char* const start = values_.View().data();
  for (size_t i = 0; i < count; ++i) {
    const parquet::ByteArray text = text_at(i);
    if (text.len <= kWideCopy && reinterpret_cast<uintptr_t>(text.ptr) - page < wide_end) {
      std::memcpy(out, text.ptr, kWideCopy);
    } else if (text.ptr != nullptr) {
      std::memcpy(out, text.ptr, text.len);
    } else {
      validity_.resize((first + i) / 8 + 1, UINT8_MAX);
      validity_.back() ^= static_cast<uint8_t>(1U << (first + i) % 8);
    }
    out += text.len;
    ends[i] = static_cast<int32_t>(out - start);
  }
  values_.Extend(out);
  return true;
}

// For a batch in which the file's writer gave its dictionary up.
bool TextChunk::ExpandCodes() {
  const std::vector<int32_t> codes = std::exchange(codes_, {});
  return AddTexts(codes.size(), [&](size_t i) {
    const auto code = static_cast<size_t>(codes[i]);
    return code < dictionary_.size() ? dictionary_[code] : kNullText;
  });
}

// Its last value is the null.
bool TextChunk::AddDictionary() {
  has_sent_dictionary_ = true;
  return AddTexts(dictionary_.size() + 1,
                  [this](size_t i) { return i < dictionary_.size() ? dictionary_[i] : kNullText; });
}

bool TextChunk::Read(int64_t rows, size_t most_bytes, batches::Buffers& buffers) {
  most_bytes_ = most_bytes;
  levels_.resize(static_cast<size_t>(rows));
  codes_.clear();
  validity_.clear();
  offsets_.assign(1, 0);
  values_.Clear();
  for (size_t left = levels_.size(), got = 0; left != 0; left -= got) {
    if (!reader_->HasNext()) RefuseShortChunk();
    if (offsets_.size() == 1 && pages_->HasCodes(most_bytes)) {
      got = ReadCodes(left);
    } else {
      if (!codes_.empty() && !ExpandCodes()) return false;
      got = ReadTexts(left);
      if (!AddTexts(got, [texts = texts_.data()](size_t i) { return texts[i]; })) return false;
    }
    if (got == 0) RefuseShortChunk();
  }
  if (!codes_.empty() && !has_sent_dictionary_ && !AddDictionary()) return false;

  header_.array_length = offsets_.size() - 1;
  if (!validity_.empty()) validity_.resize((header_.array_length + 7) / 8, UINT8_MAX);
  buffers.insert(buffers.end(),
                 {batches::BytesOf(header_), batches::BytesOf(codes_), batches::BytesOf(validity_),
                  batches::BytesOf(offsets_), values_.View(), ""});
  return true;
}

}  // namespace faro::arrow_program
