// The footer of a file that is made of other files' row groups.
#include <arrow/io/memory.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>
#include <parquet/size_statistics.h>
#include <parquet/statistics.h>

#include "formats/arrow/program/conversation.h"

namespace faro::arrow_program {
namespace {

void CopyChunk(const parquet::ColumnChunkMetaData& chunk, int64_t shift,
               parquet::ColumnChunkMetaDataBuilder& copy) {
  if (const auto statistics = chunk.encoded_statistics()) {
    parquet::EncodedStatistics encoded = *statistics;
    encoded.set_is_signed(copy.descr()->sort_order() == parquet::SortOrder::SIGNED);
    copy.SetStatistics(encoded);
  }
  if (const auto sizes = chunk.size_statistics()) copy.SetSizeStatistics(*sizes);
  std::map<parquet::Encoding::type, int32_t> dictionary_pages;
  std::map<parquet::Encoding::type, int32_t> data_pages;
  for (const auto& [page_type, encoding, count] : chunk.encoding_stats())
    (page_type == parquet::PageType::DICTIONARY_PAGE ? dictionary_pages : data_pages)[encoding] =
        count;
  const bool has_dictionary = chunk.has_dictionary_page();
  constexpr int64_t kNoIndexPage = -1;
  copy.Finish(chunk.num_values(), has_dictionary ? chunk.dictionary_page_offset() + shift : 0,
              kNoIndexPage, chunk.data_page_offset() + shift, chunk.total_compressed_size(),
              chunk.total_uncompressed_size(), has_dictionary,
              has_dictionary && data_pages.contains(parquet::Encoding::PLAIN), dictionary_pages,
              data_pages);
}

std::shared_ptr<parquet::FileMetaData> MetadataOf(const protocol::JoinedPart& part) {
  auto size = static_cast<uint32_t>(part.metadata.size());
  return parquet::FileMetaData::Make(part.metadata.data(), &size);
}

}  // namespace

std::string JoinFooters(const protocol::JoinedParts& parts) {
  // A part with no rows may not know its types, so the first that has any gives them.
  const auto first = MetadataOf(*std::find_if(parts.begin(), parts.end() - 1, [](const auto& part) {
    return MetadataOf(part)->num_rows() != 0;
  }));
  parquet::WriterProperties::Builder properties;
  if (first->num_row_groups() != 0)
    properties.compression(first->RowGroup(0)->ColumnChunk(0)->compression());
  const auto joined = parquet::FileMetaDataBuilder::Make(first->schema(), properties.build());
  for (const protocol::JoinedPart& part : parts) {
    const auto own = MetadataOf(part);
    if (own->num_rows() == 0) continue;
    if (!own->schema()->Equals(*first->schema())) {
      throw FatalError("the tasks wrote columns of different types, and one file can have only one",
                       "write the same types in every row");
    }
    for (int number = 0; number < own->num_row_groups(); ++number) {
      const auto group = own->RowGroup(number);
      parquet::RowGroupMetaDataBuilder& copy = *joined->AppendRowGroup();
      for (int column = 0; column < group->num_columns(); ++column)
        CopyChunk(*group->ColumnChunk(column), part.shift, *copy.NextColumnChunk());
      copy.set_num_rows(group->num_rows());
      copy.Finish(group->total_byte_size());
    }
  }
  const auto footer = Checked(arrow::io::BufferOutputStream::Create());
  parquet::WriteFileMetaData(*joined->Finish(first->key_value_metadata()), footer.get());
  return Checked(footer->Finish())->ToString();
}

}  // namespace faro::arrow_program
