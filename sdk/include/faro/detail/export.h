// Exports a job's steps through the C interface.
#pragma once

#include <faro/raw/program.h>
#include <faro/settings.h>

namespace faro::detail {

// Runs `work` at the C interface: what it throws is lodged with the engine and becomes false.
template <class Work>
bool Guard(Host host, Work work) noexcept {
  const auto fail = [&](const Failure& failure) {
    ApiOf(host).fail(ApiOf(host).self, &failure);
    return false;
  };
  try {
    work();
    return true;
  } catch (const Aborted&) {
    return false;
  } catch (const BadRecord& error) {
    return fail({FailureKind::kBadRecord, Text::Of(error.what())});
  } catch (const Error& error) {
    constexpr FailureKind kKinds[] = {FailureKind::kFatal, FailureKind::kTransient,
                                      FailureKind::kUsage};
    ApiOf(host).annotate(ApiOf(host).self, error.place ? &*error.place : nullptr,
                         Text::Of(error.detail));
    return fail({kKinds[static_cast<size_t>(error.kind)], Text::Of(error.what()),
                 Text::Of(error.hint), error.input.empty() ? Text{} : Text::Of(error.input),
                 error.log ? Text::Of(*error.log) : Text{}});
  } catch (const std::bad_alloc&) {
    return fail({FailureKind::kTransient, Text::Of("the job's code ran out of memory"),
                 Text::Of("--memory does not cover what the code keeps: have it keep less, or "
                          "raise ulimit -v")});
  } catch (const std::exception& error) {
    return fail({FailureKind::kException, Text::Of(error.what())});
  } catch (const char* text) {
    return fail({FailureKind::kException, Text::Of(text)});
  } catch (...) {
    return fail(
        {FailureKind::kException, Text::Of("(it is not a std::exception, so it has no message)")});
  }
}

class ExportedProgram {
 public:
  template <Steps (*kDefine)(const Settings&)>
  static bool Open(const HostApi* api, JobApi* job) {
    const Host host(*api);
    return Guard(host, [&] {
      Steps steps = kDefine(Settings(host));
      const uint32_t place = PlaceOfProgram(steps, host);
      if (place >= steps.programs.size()) throw Error("FARO_JOB returned too few steps");
      std::unique_ptr<Program> program = std::move(steps.programs[place]);
      const StepTraits traits = program->Traits();
      *job = {new ExportedProgram(host, std::move(program)),
              traits,
              Plan,
              Map,
              Combine,
              Reduce,
              Sort,
              Merge,
              EndMerge,
              Equal,
              Close,
              Describe,
              Compare,
              Partition,
              api->step + static_cast<uint32_t>(steps.programs.size()) - place,
              place};
    });
  }

 private:
  struct Merging {
    Host host;
    std::vector<ImportedStream> inputs;
    std::unique_ptr<RecordStream> merged;
  };

  static uint32_t PlaceOfProgram(const Steps& steps, Host host) {
    if (steps.repeats.empty()) return host.Step();
    const auto before = Decode<Handover>(ApiOf(host).handover.View());
    const auto repeat = steps.repeats.find(before.program);
    const bool repeats = repeat != steps.repeats.end() && repeat->second(Previous(host));
    const uint32_t place = before.steps == 0 || repeats ? before.program : before.program + 1;
    // A trace opens the next step too, to describe the records that this one passes on.
    return host.Step() == before.steps || steps.repeats.contains(place) ? place : place + 1;
  }

  ExportedProgram(Host host, std::unique_ptr<Program> program)
      : host_(host), program_(std::move(program)) {}

  template <class Work>
  static bool Run(void* self, Work work) {
    auto& exported = *static_cast<ExportedProgram*>(self);
    return Guard(exported.host_, [&] { work(*exported.program_, exported.host_); });
  }

  static bool Plan(void* self) {
    return Run(self, [](Program& program, Host host) { program.Plan(host); });
  }

  static bool Map(void* self, SinkRef out) {
    ImportedSink sink(out);
    return Run(self, [&](Program& program, Host host) { program.Map(host, sink); });
  }

  static bool Combine(void* self, StreamRef in, SinkRef ordered, SinkRef strays) {
    ImportedStream stream(in);
    ImportedSink ordered_sink(ordered);
    ImportedSink stray_sink(strays);
    return Run(self, [&](Program& program, Host host) {
      program.Combine(host, stream, ordered_sink, stray_sink);
    });
  }

  static bool Reduce(void* self, StreamRef in) {
    ImportedStream stream(in);
    return Run(self, [&](Program& program, Host host) { program.Reduce(host, stream); });
  }

  static bool Sort(void* self, Record* records, size_t count) {
    return Run(self, [&](Program& program, Host host) { program.Sort(host, {records, count}); });
  }

  static bool Merge(void* self, const StreamRef* inputs, size_t count, StreamRef* merged) {
    return Run(self, [&](Program& program, Host host) {
      auto merging = std::make_unique<Merging>(
          Merging{host, std::vector<ImportedStream>(inputs, inputs + count), nullptr});
      std::vector<RecordStream*> streams;
      streams.reserve(count);
      for (ImportedStream& input : merging->inputs) streams.push_back(&input);
      merging->merged = program.Merge(streams);
      *merged = {merging.release(), NextMerged};
    });
  }

  static bool NextMerged(void* self, Batch* batch) {
    auto& merging = *static_cast<Merging*>(self);
    return Guard(merging.host, [&] {
      const Records records = merging.merged->Next();
      *batch = {records.data(), records.size()};
    });
  }

  static bool Equal(void* self, const Record* a, const Record* b, bool* equal) {
    return Run(self, [&](Program& program, Host /*host*/) { *equal = program.Equal(*a, *b); });
  }

  static bool Describe(void* self, const Record* record, FacetSink out) {
    return Run(self, [&](Program& program, Host /*host*/) { program.Describe(*record, out); });
  }

  static bool Compare(void* self, Relation relation, const Record* a, const Record* b,
                      Answer* answer) {
    return Run(self, [&](Program& program, Host /*host*/) {
      *answer = program.Compare(relation, *a, *b);
    });
  }

  static bool Partition(void* self, const Record* record, int64_t* partition) {
    return Run(self,
               [&](Program& program, Host host) { *partition = program.Partition(host, *record); });
  }

  static void EndMerge(StreamRef merged) { delete static_cast<Merging*>(merged.self); }
  static void Close(void* self) { delete static_cast<ExportedProgram*>(self); }

  Host host_;
  std::unique_ptr<Program> program_;
};

}  // namespace faro::detail

// Defines the one job of a source file. The body returns a faro::Job or raw::Steps, and may read
// `settings`, a faro::Settings. It runs at the start of every task.
#define FARO_JOB(name)                                                                          \
  static ::faro::raw::Steps DefineFaroJob(const ::faro::Settings& settings);                    \
  extern "C" [[gnu::visibility("default")]] const ::faro::detail::JobEntry faro_job_entry{      \
      ::faro::detail::kAbiVersion, name, ::faro::detail::ExportedProgram::Open<DefineFaroJob>}; \
  static ::faro::raw::Steps DefineFaroJob([[maybe_unused]] const ::faro::Settings& settings)
