#include "worker/pipeline/open_job.h"

#include <dlfcn.h>
#include <faro/detail/merger.h>
#include <fmt/format.h>
#include <sys/statvfs.h>

#include "common/text/text.h"

namespace faro {
namespace {

using detail::Batch;
using raw::RecordSink;
using raw::RecordStream;

struct ExportedStream {
  TaskHost& host;
  RecordStream& stream;

  detail::StreamRef Ref() { return {this, Next}; }

  static bool Next(void* self, Batch* batch) {
    auto& exported = *static_cast<ExportedStream*>(self);
    return exported.host.Guard([&] {
      const raw::Records records = exported.stream.Next();
      *batch = {records.data(), records.size()};
    });
  }
};

struct ExportedSink {
  TaskHost& host;
  RecordSink& sink;

  detail::SinkRef Ref() { return {this, Put}; }

  static bool Put(void* self, Batch batch, const uint16_t* partitions) {
    auto& exported = *static_cast<ExportedSink*>(self);
    return exported.host.Guard(
        [&] { exported.sink.Put({batch.records, batch.count}, partitions); });
  }
};

// A merge that runs in the job, with its comparator.
class JobMerge final : public RecordStream {
 public:
  JobMerge(const detail::JobApi& job, TaskHost& host, const std::vector<RecordStream*>& inputs)
      : job_(job), host_(host) {
    std::vector<detail::StreamRef> refs;
    refs.reserve(inputs.size());
    inputs_.reserve(inputs.size());
    for (RecordStream* input : inputs) {
      refs.push_back(inputs_.emplace_back(ExportedStream{host, *input}).Ref());
    }
    host.Expect(job.merge(job.self, refs.data(), refs.size(), &merged_));
  }
  ~JobMerge() override { job_.end_merge(merged_); }

  raw::Records Next() override {
    const ScopedValue running(host_.Vitals().running, UserCode::kSort);
    Batch batch{};
    host_.Expect(merged_.next(merged_.self, &batch));
    host_.Vitals().Beat();
    return {batch.records, batch.count};
  }

 private:
  const detail::JobApi& job_;
  TaskHost& host_;
  std::vector<ExportedStream> inputs_;
  detail::StreamRef merged_{};
};

// Collects the facets of one record.
struct Description {
  static constexpr size_t kLongestText = 200;
  static constexpr size_t kMostKeyBytes = 256;
  static constexpr int kMostFields = 64;

  void Add(const raw::Facet& facet) {
    std::string shown = Legible(facet.text.View(), kLongestText);
    if (facet.kind == raw::Facet::Kind::kValue) {
      text.set_value(std::move(shown));
    } else if (facet.kind == raw::Facet::Kind::kKeyField) {
      if (text.fields_size() < kMostFields) text.add_fields(std::move(shown));
    } else {
      const std::string_view bytes = key.substr(0, facet.end).substr(described);
      described += bytes.size();
      proto::SortField& field = *text.add_sort_fields();
      field.set_text(std::move(shown));
      field.set_name(Legible(facet.name.View(), kLongestText));
      field.set_key_bytes(std::string(bytes.substr(0, kMostKeyBytes)));
      field.set_descending(facet.descending);
      field.set_groups(facet.groups);
    }
  }

  std::string_view key;
  size_t described = 0;
  proto::RecordText text;
};

}  // namespace

const detail::JobEntry& LoadJob(const fs::path& library) {
  void* const handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    std::string_view reason = ::dlerror();
    if (struct statvfs disk{};
        ::statvfs(library.c_str(), &disk) == 0 && (disk.f_flag & ST_NOEXEC) != 0) {
      throw FatalError(fmt::format("cannot load the job from {}, which is on a noexec mount",
                                   library.parent_path().string()),
                       "name a folder on another with --scratch DIR or TMPDIR, or for a standing "
                       "cluster with --cluster DIR");
    }
    // That path is of a copy, which the user has never seen.
    if (reason.starts_with(library.native() + ": "))
      reason.remove_prefix(library.native().size() + 2);
    throw FatalError(fmt::format("cannot load the job: {}", reason),
                     "a job is a .cc file or a shared object built from one; name any library "
                     "that it needs with --cxxflags=-lNAME");
  }
  const auto* entry =
      static_cast<const detail::JobEntry*>(::dlsym(handle, detail::kJobEntrySymbol));
  if (entry == nullptr) {
    throw FatalError("the file defines no job",
                     "add FARO_JOB(\"name\") { return faro::Job<Key, Value>().Map(...); }");
  }
  if (entry->abi_version != detail::kAbiVersion) {
    throw FatalError("the job was built for another release of Faro",
                     "build it again, or give its .cc file as the job");
  }
  return *entry;
}

OpenJob::OpenJob(const detail::JobEntry& entry, TaskHost& host) : host_(host) {
  host.Expect(entry.open(&host.Api(), &api_));
}

OpenJob::OpenJob(const detail::JobEntry& entry, TaskHost& host, uint32_t step)
    : host_(host), other_step_(host.Api()) {
  other_step_.step = step;
  host.Expect(entry.open(&other_step_, &api_));
}

OpenJob::~OpenJob() { api_.close(api_.self); }

void OpenJob::Plan() {
  const ScopedValue running(host_.Vitals().running, UserCode::kMap);
  host_.Expect(api_.plan(api_.self));
}

void OpenJob::Map(RecordSink& out) {
  const ScopedValue running(host_.Vitals().running, UserCode::kMap);
  host_.Expect(api_.map(api_.self, ExportedSink{host_, out}.Ref()));
}

void OpenJob::Combine(RecordStream& in, RecordSink& ordered, RecordSink& strays) {
  const ScopedValue running(host_.Vitals().running, UserCode::kCombine);
  host_.Expect(api_.combine(api_.self, ExportedStream{host_, in}.Ref(),
                            ExportedSink{host_, ordered}.Ref(), ExportedSink{host_, strays}.Ref()));
}

void OpenJob::Reduce(RecordStream& in) {
  const ScopedValue running(host_.Vitals().running, UserCode::kReduce);
  host_.Expect(api_.reduce(api_.self, ExportedStream{host_, in}.Ref()));
}

bool OpenJob::Equal(const raw::Record& a, const raw::Record& b) {
  if (SortsBytes()) return detail::EqualPadded(a.KeyBytes(), b.KeyBytes());
  const ScopedValue running(host_.Vitals().running, UserCode::kSort);
  bool equal = false;
  host_.Expect(api_.equal(api_.self, &a, &b, &equal));
  return equal;
}

void OpenJob::Sort(std::span<raw::Record> records) {
  const ScopedValue running(host_.Vitals().running, UserCode::kSort);
  host_.Expect(api_.sort(api_.self, records.data(), records.size()));
}

proto::RecordText OpenJob::Describe(const raw::Record& record) {
  Description description{record.KeyBytes()};
  const auto add = [](void* self, const raw::Facet* facet) {
    static_cast<Description*>(self)->Add(*facet);
  };
  host_.Expect(api_.describe(api_.self, &record, {&description, add}));
  proto::RecordText text = std::move(description.text);
  std::string list;
  for (const std::string& field : text.fields()) list += (list.empty() ? "" : ", ") + field;
  text.set_key(text.fields_size() == 1 ? list : '(' + list + ')');
  return text;
}

raw::Answer OpenJob::Ask(raw::Relation relation, const raw::Record& a, const raw::Record& b) {
  const ScopedValue running(host_.Vitals().running,
                            relation == raw::Relation::kSort ? UserCode::kSort : UserCode::kGroup);
  raw::Answer answer{};
  host_.Expect(api_.compare(api_.self, relation, &a, &b, &answer));
  host_.Vitals().Beat();
  return answer;
}

int64_t OpenJob::PartitionOf(const raw::Record& record) {
  const ScopedValue running(host_.Vitals().running, UserCode::kMap);
  int64_t partition = 0;
  host_.Expect(api_.partition(api_.self, &record, &partition));
  host_.Vitals().Beat();
  return partition;
}

std::unique_ptr<RecordStream> OpenJob::Merge(const std::vector<RecordStream*>& inputs) {
  if (!SortsBytes()) return std::make_unique<JobMerge>(api_, host_, inputs);
  return std::make_unique<detail::Merger<detail::ByteOrder>>(inputs, detail::ByteOrder());
}

}  // namespace faro
