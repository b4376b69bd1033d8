// The `out` of mappers, of combiners, and of reducers that have a step after them.
#pragma once

#include <faro/detail/exact.h>
#include <faro/detail/schema.h>
#include <faro/output.h>
#include <faro/raw/batcher.h>

#include <utility>

namespace faro::detail {

// The forms of Emit, which all end in Derived::Accept(key, value).
template <class Derived, class Key, class Value>
class Emitter : public Output {
 public:
  using Output::Output;

  // Each form comes twice. The second takes the braces that BracedFields cannot: nested ones, and
  // those that name their fields.
  template <class K = typename BracedOf<Key>::type, class V = typename BracedOf<Value>::type>
    requires ConvertsTo<K, Key> && ConvertsTo<V, Value> && Preferred<K>
  void Emit(const K& key, const V& value) {
    Pass(key, value);
  }
  template <class K = Key, class V = Value>
    requires ConvertsTo<K, Key> && ConvertsTo<V, Value>
  void Emit(const K& key, const V& value) {
    Pass(key, value);
  }

  template <class K = typename BracedOf<Key>::type>
    requires ConvertsTo<K, Key> && Preferred<K>
  void Emit(const K& key) {
    Pass(key);
  }
  template <class K = Key>
    requires ConvertsTo<K, Key>
  void Emit(const K& key) {
    Pass(key);
  }

 private:
  void Pass(const auto& key, const auto& value) {
    static_cast<Derived*>(this)->Accept(ConvertExactly<Key>(key), ConvertExactly<Value>(value));
  }

  void Pass(const auto& key) {
    static_assert(std::is_empty_v<Value>, "this job's records have a value: call Emit(key, value)");
    Pass(key, Value{});
  }
};

template <class Schema, class Partitioner>
class MapEmitter : public Emitter<MapEmitter<Schema, Partitioner>, typename Schema::Key,
                                  typename Schema::Value> {
 public:
  MapEmitter(const Schema& schema, Partitioner partitioner, RecordSink& sink, Host host)
      : MapEmitter::Emitter(host),
        schema_(schema),
        partitioner_(std::move(partitioner)),
        batcher_(sink),
        map_only_(host.Reducers() == 0) {}

  void Accept(const typename Schema::Key& key, const typename Schema::Value& value) {
    if (map_only_) [[unlikely]] {
      WriteRecord(key, value);
      return;
    }
    const Record record = schema_.Encode(batcher_.Room(schema_.Room(key, value)), key, value);
    batcher_.Add(record, partitioner_(record, key, value));
  }

  // For an input whose records the step before has encoded, with that schema.
  void ForwardAll(const auto& schema, Host host) {
    Keyed<typename Schema::Key> keyed;
    typename Schema::Value value{};
    for (Records records; !(records = host.ReadRecords()).empty();) {
      for (const Record& record : records) {
        GetPlain(schema.Decode(record, keyed), value);
        Accept(keyed.key, value);
      }
    }
  }

  void Flush() {
    batcher_.Flush();
    OutputAccess::Flush(*this);
  }

  void Finish() {
    batcher_.Flush();
    OutputAccess::Finish(*this);
  }

 private:
  [[gnu::noinline]] void WriteRecord(const auto& key, const auto& value) {
    this->Write(key, value);
  }

  Schema schema_;
  Partitioner partitioner_;
  Batcher batcher_;
  bool map_only_;
};

// `Schema` is the next step's.
template <class Schema>
class StepEmitter
    : public Emitter<StepEmitter<Schema>, typename Schema::Key, typename Schema::Value> {
 public:
  StepEmitter(const Schema& schema, Host host)
      : StepEmitter::Emitter(host), schema_(schema), next_(host), traced_(host.Traced()) {}

  void Accept(const typename Schema::Key& key, const typename Schema::Value& value) {
    batcher_.Add(schema_.Encode(batcher_.Room(schema_.Room(key, value)), key, value), 0);
    if (traced_) batcher_.Flush();
  }

  void Finish() {
    batcher_.Flush();
    OutputAccess::Finish(*this);
  }

 private:
  const Schema& schema_;
  NextStep next_;
  Batcher batcher_{next_};
  bool traced_;
};

// What a combiner emits stays in its partition. A record that would break the order, because its
// key left the group or went backwards within it, goes to the strays, which the engine sorts again.
template <class Schema, class Cursor>
class CombineEmitter
    : public Emitter<CombineEmitter<Schema, Cursor>, typename Schema::Key, typename Schema::Value> {
 public:
  using Key = typename Schema::Key;

  CombineEmitter(const Schema& schema, const Cursor& cursor, RecordSink& ordered,
                 RecordSink& strays, Host host)
      : CombineEmitter::Emitter(host),
        schema_(schema),
        cursor_(cursor),
        batcher_(ordered),
        strays_(strays),
        host_(host) {}

  void Accept(const Key& key, const typename Schema::Value& value) {
    const Record record = schema_.Encode(batcher_.Room(schema_.Room(key, value)), key, value);
    if (!in_groups_ || !cursor_.Admits(record, key)) [[unlikely]] {
      if (in_groups_ && !std::exchange(warned_, true)) WarnOfChangedKey(record, key);
      strays_.Put({&record, 1}, nullptr);
    } else if (emitted_ && schema_.Less(record, key, last_.record, last_.key)) [[unlikely]] {
      strays_.Put({&record, 1}, nullptr);
    } else {
      schema_.template HoldBytes<Grouping::kEqualKeys>(record, last_);
      if constexpr (!Schema::kSortsBytes) schema_.Decode(last_.record, last_);
      emitted_ = true;
      batcher_.Add(record, 0);
    }
  }

  // Set-up and clean-up run outside any group.
  void SetInGroups(bool in_groups) { in_groups_ = in_groups; }

  void Finish() {
    batcher_.Flush();
    OutputAccess::Finish(*this);
  }

 private:
  // The engine has the rest of the words. This gives the fix, in place of a message.
  [[gnu::noinline]] void WarnOfChangedKey(const Record& record, const Key& key) const {
    Held<Key> given;
    schema_.template Hold<Grouping::kGroups>(cursor_.CurrentRecord(), given);
    host_.Warn("combiner-changes-key",
               schema_.template Together<Grouping::kGroups>(given, record, key)
                   ? "Combine is given only keys that sort as equal. To change the fields that\n"
                     "order a group, write CombineGroups in its place"
                   : "emit group.Key(), and put what the combiner works out in the value.\n"
                     "To group by another key, emit that key from the mapper",
               "given " + Describe(cursor_.CurrentKey()) + ", it emitted " + Describe(key));
  }

  const Schema& schema_;
  const Cursor& cursor_;
  Batcher batcher_;
  RecordSink& strays_;
  Host host_;
  Held<Key> last_;
  bool emitted_ = false;
  bool in_groups_ = false;
  bool warned_ = false;
};

}  // namespace faro::detail
