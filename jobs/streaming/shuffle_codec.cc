#include "jobs/streaming/shuffle_codec.h"

#include <faro/raw.h>

#include "jobs/streaming/aggregate.h"

namespace faro::streaming {
namespace {

uint64_t ParseOffset(std::string_view key) {
  uint64_t offset = 0;
  std::from_chars(key.data(), key.data() + key.size(), offset);
  return offset;
}

}  // namespace

ShuffleCodec::ShuffleCodec(const Config& config)
    : config_(config),
      offset_keys_(config.mapper.kind == RoleConfig::Kind::kIdentity &&
                   config.input_format != Config::InputFormat::kKeyValue),
      aggregates_(config.reducer.kind == RoleConfig::Kind::kAggregate),
      plain_(config.sort_specs.empty() && !offset_keys_ && !aggregates_ && !config.sorts_lines) {
  if (!config.sort_specs.empty()) encoder_.emplace(config.sort_specs, config.key_field_separator);
}

raw::Record ShuffleCodec::Encode(std::string_view key, std::string_view value,
                                 raw::Batcher& batcher) const {
  size_t room = key.size() + value.size() + raw::kMaxVarintSize;
  if (offset_keys_) room += sizeof(uint64_t);
  if (encoder_) room += encoder_->Room(key);
  if (aggregates_) room += 2 * key.size() + 1 + value.size();
  const std::string& separator = config_.mapper.output_separator;
  if (config_.sorts_lines) room += key.size() + separator.size() + value.size();
  char* const start = batcher.Room(room);

  char* out = start;
  if (offset_keys_) out = raw::PutOrdered<false, false>(out, ParseOffset(key));
  if (encoder_) out = encoder_->Encode(out, key);
  if (aggregates_)
    out = raw::Copy(raw::PutOrdered<false, false>(out, key), AggregateSortSuffix(key, value));
  if (config_.sorts_lines && !aggregates_)
    out = raw::Copy(raw::Copy(raw::Copy(out, key), separator), value);
  if (plain_) out = raw::CopyPadded(out, key.data(), key.size());
  char* const key_end = out;
  if (!plain_) {
    out = raw::CopyPadded(raw::PutVarint(out, static_cast<uint32_t>(key.size())), key.data(),
                          key.size());
  }
  out = raw::CopyPadded(out, value.data(), value.size());
  return {start, static_cast<uint32_t>(key_end - start), static_cast<uint32_t>(out - key_end)};
}

uint16_t ShuffleCodec::Partition(std::string_view key) const {
  if (config_.reducers == 1) return 0;
  return offset_keys_ ? PartitionOfOffset(config_, ParseOffset(key)) : PartitionOf(config_, key);
}

ShuffleCodec::Pair ShuffleCodec::PairOf(const raw::Record& record) const {
  const std::string_view stored = record.ValueBytes();
  if (plain_) return {record.KeyBytes(), stored};
  const char* key = stored.data();
  const uint32_t key_size = raw::GetVarint(key);
  return {{key, key_size}, {key + key_size, stored.data() + stored.size()}};
}

void ShuffleCodec::Describe(const raw::Record& record, raw::FacetSink out) const {
  const auto [key, value] = PairOf(record);
  const std::string quoted = raw::Quote(key);
  out.Put({raw::Facet::Kind::kKeyField, raw::Text::Of(quoted)});
  if (!value.empty()) out.Put({raw::Facet::Kind::kValue, raw::Text::Of(raw::Quote(value))});
  if (encoder_ && !offset_keys_) {
    encoder_->Describe(key, out);
  } else {
    out.Put({raw::Facet::Kind::kSortField, raw::Text::Of(quoted), record.key_size});
  }
}

// A command finds its own groups, so this only counts them, which is faster than walking each.
uint64_t ShuffleCodec::Decode(raw::RecordStream& records, PairSink& out) const {
  uint64_t groups = 0;
  raw::PaddedBuffer held;
  std::string_view previous;
  for (raw::Records batch; !(batch = records.Next()).empty();) {
    for (const raw::Record& record : batch) {
      const auto [key, value] = PairOf(record);
      groups += groups == 0 || !raw::EqualPadded(previous, key) ? 1U : 0U;
      previous = key;
      out.Put(key, value);
    }
    previous = held.Hold({previous.data(), static_cast<uint32_t>(previous.size()), 0}).KeyBytes();
  }
  return groups;
}

void MapSink::Put(std::string_view key, std::string_view value) {
  batcher_.Add(codec_.Encode(key, value, batcher_), codec_.Partition(key));
}

void CombineSink::Put(std::string_view key, std::string_view value) {
  const raw::Record record = codec_.Encode(key, value, ordered_);
  if (record.KeyBytes() < last_key_) {
    strays_.Put({&record, 1}, nullptr);
    return;
  }
  last_key_ = record.KeyBytes();
  ordered_.Add(record, 0);
}

}  // namespace faro::streaming
