#include "client/report/profile_json.h"

#include <faro/detail/abi.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/files/file.h"
#include "common/text/text.h"
#include "master/simulation/scenario.h"

namespace faro {
namespace {

using ProfileJson = nlohmann::ordered_json;
using simulation::Growing;
using simulation::Profile;
using simulation::StepProfile;

constexpr int kProfileVersion = 1;
constexpr const char* kVersionField = "faro_profile";
constexpr uint64_t kLargestProfile = 16 * kMiB;
constexpr double kLargestAmount = 1e18;
constexpr double kMostSeconds = 1e9;

// In the order of proto::StepRules::Reducers.
constexpr std::array<std::string_view, 5> kReducerRules = {"by size", "by size, for one file",
                                                           "by workers", "own", "fixed"};

// The fields are listed once, for a Reader and for a Writer.
void VisitFields(Growing& amount, auto& visit) {
  visit.Number("measured", amount.measured, 0, kLargestAmount);
  visit.Number("growth", amount.growth, 0, 1);
  visit.Number("earlier_growth", amount.earlier_growth, 0, 1);
}

void VisitFields(StepProfile& step, auto& visit) {
  proto::StepRules& rules = step.rules;
  rules.set_reducers(static_cast<proto::StepRules::Reducers>(
      visit.Choice("reducer_rule", static_cast<size_t>(rules.reducers()), kReducerRules)));
  visit.Number("reducers", step.reducers, 0, detail::kMaxReducers);
  rules.set_collects(visit.Flag("maps_use_a_hash_table", rules.collects()));
  rules.set_has_large_splits(visit.Flag("large_splits", rules.has_large_splits()));
  rules.set_partitions_by_range(visit.Flag("partitions_by_range", rules.partitions_by_range()));
  visit.Number("plan_seconds", step.plan_seconds, 0, kMostSeconds);
  visit.Number("map_seconds", step.map_seconds, 0, kMostSeconds);
  visit.Number("map_seconds_per_gib", step.map_seconds_per_gib, 0, kLargestAmount);
  visit.Number("reduce_seconds", step.reduce_seconds, 0, kMostSeconds);
  visit.Number("reduce_seconds_per_million_records", step.reduce_seconds_per_million_records, 0,
               kLargestAmount);
  visit.Number("merged_runs", step.merged_runs, 1, kLargestAmount);
  visit.Object("input_bytes", step.input_bytes);
  visit.Number("input_records", step.input_records, 0, kLargestAmount);
  visit.Number("emitted_records", step.emitted_records, 0, kLargestAmount);
  visit.Number("emitted_bytes", step.emitted_bytes, 0, kLargestAmount);
  visit.Number("split_bytes", step.split_bytes, 1, kLargestAmount);
  visit.Object("shuffled_records_of_a_map", step.shuffled_records);
  visit.Object("shuffled_bytes_of_a_map", step.shuffled_bytes);
  visit.Object("groups", step.groups);
  visit.Object("output_records", step.output_records);
  visit.Object("output_bytes", step.output_bytes);
  visit.Shares("partitions", step.partitions);
  visit.Shares("heavy_keys", step.heavy_keys);
}

void VisitFields(Profile& profile, auto& visit) {
  visit.Text("job", profile.job);
  visit.Number("workers", profile.workers, 1, simulation::kMostWorkers);
  visit.Number("memory", profile.memory, kLeastMemory, kLargestAmount);
  visit.Number("start_seconds", profile.start_seconds, 0, kMostSeconds);
  visit.Number("commit_seconds", profile.commit_seconds, 0, kMostSeconds);
  visit.Steps("steps", profile.steps);
}

struct ProfileWriter {
  static ProfileJson Of(auto value, ProfileJson start = ProfileJson::object()) {
    ProfileWriter writer{std::move(start)};
    VisitFields(value, writer);
    return writer.json;
  }

  void Number(const char* name, double value, double /*least*/, double /*most*/) {
    json[name] =
        value == std::floor(value) ? ProfileJson(static_cast<uint64_t>(value)) : ProfileJson(value);
  }
  bool Flag(const char* name, bool value) { return json[name] = value; }
  size_t Choice(const char* name, size_t value, std::span<const std::string_view> words) {
    json[name] = words[value];
    return value;
  }
  void Text(const char* name, const std::string& value) { json[name] = value; }
  void Shares(const char* name, const std::vector<double>& values) { json[name] = values; }
  void Object(const char* name, const Growing& value) { json[name] = Of(value); }
  void Steps(const char* name, const std::vector<StepProfile>& steps) {
    for (const StepProfile& step : steps) json[name].push_back(Of(step));
  }

  ProfileJson json;
};

class ProfileReader {
 public:
  // `place` opens each message, as "p.json: steps[0]." does.
  static void Read(const ProfileJson& json, const std::string& place, auto& value) {
    ProfileReader reader(json, place);
    VisitFields(value, reader);
    for (const auto& field : json.items()) {
      if (!reader.known_.contains(field.key()))
        reader.Refuse(field.key(), "is not a field of a profile");
    }
  }

  void Number(const char* name, double& value, double least, double most) {
    const ProfileJson& field = Find(name);
    value = field.is_number() ? field.get<double>() : -1;
    if (value < least || value > most)
      Refuse(name, fmt::format("has to be a number from {} to {}", least, most));
  }

  bool Flag(const char* name, bool /*value*/) {
    if (!Find(name).is_boolean()) Refuse(name, "has to be true or false");
    return Find(name).get<bool>();
  }

  size_t Choice(const char* name, size_t /*value*/, std::span<const std::string_view> words) {
    std::string word;
    Text(name, word);
    const auto found = std::ranges::find(words, word);
    if (found == words.end())
      Refuse(name, fmt::format(R"(has to be one of "{}")", fmt::join(words, R"(", ")")));
    return static_cast<size_t>(found - words.begin());
  }

  void Text(const char* name, std::string& value) {
    if (!Find(name).is_string()) Refuse(name, "has to be a string");
    value = Find(name).get<std::string>();
  }

  void Shares(const char* name, std::vector<double>& values) {
    const ProfileJson& list = Find(name);
    for (const ProfileJson& share : list)
      values.push_back(share.is_number() && share >= 0 ? share.get<double>() : 2);
    if (!list.is_array() || values.size() > detail::kMaxReducers ||
        std::accumulate(values.begin(), values.end(), 0.0) > 1.01)
      Refuse(name, "has to be a list of up to 10,000 shares, which add up to at most 1");
  }

  void Object(const char* name, Growing& value) { Read(Find(name), place_ + name + '.', value); }

  void Steps(const char* name, std::vector<StepProfile>& steps) {
    const ProfileJson& list = Find(name);
    if (!list.is_array() || list.empty() || list.size() > kMaxSteps)
      Refuse(name, "has to be a list of 1 to 1,000 steps");
    for (const ProfileJson& step : list) {
      const std::string place = fmt::format("{}{}[{}].", place_, name, steps.size());
      Read(step, place, steps.emplace_back());
    }
    if (steps[0].input_bytes.measured < 1)
      Refuse("steps[0].input_bytes.measured", "has to be at least 1");
  }

 private:
  ProfileReader(const ProfileJson& json, std::string place)
      : json_(json), place_(std::move(place)) {}

  const ProfileJson& Find(const char* name) {
    known_.insert(name);
    if (!json_.contains(name)) Refuse(name, "is missing");
    return json_[name];
  }

  [[noreturn]] void Refuse(const std::string& name, const std::string& fault) const {
    throw UsageError(fmt::format("{}{} {}", place_, name, fault),
                     "docs/simulate.md describes each field, and --save-profile writes them all");
  }

  const ProfileJson& json_;
  std::string place_;
  std::set<std::string> known_{kVersionField};
};

ProfileJson ParseProfile(const std::string& path) try {
  if (File::Open(path).Size() > kLargestProfile)
    throw UsageError(path + " is over the limit of 16 MiB for a profile");
  ProfileJson json = ProfileJson::parse(ReadFile(path), nullptr, true, true);
  if (!json.contains(kVersionField))
    throw UsageError(path + " is not a profile", "--save-profile FILE makes one");
  return json;
} catch (const ProfileJson::exception& error) {
  const std::string_view what = error.what();
  throw UsageError(
      fmt::format("{} is not JSON: {}", path, Legible(what.substr(what.find(' ') + 1), 200)),
      "save it as UTF-8; --save-profile FILE makes a new one");
}

}  // namespace

Profile ReadProfile(const std::string& path) {
  const ProfileJson json = ParseProfile(path);
  if (json[kVersionField] != kProfileVersion) {
    throw UsageError(fmt::format("{} is not a profile of version {}, which this release reads",
                                 path, kProfileVersion),
                     "use a later release, or measure the job again");
  }
  Profile profile;
  ProfileReader::Read(json, path + ": ", profile);
  return profile;
}

void ExpectRoomForProfile(const std::string& path) {
  std::error_code error;
  const bool exists = fs::exists(path, error);
  if (::access((exists ? fs::path(path) : fs::absolute(path).parent_path()).c_str(), W_OK) != 0)
    throw UsageError(SystemError(errno, "cannot write the profile " + path).what());
  if (!exists || fs::is_other(path, error) || fs::file_size(path, error) == 0) return;
  try {
    ParseProfile(path);
  } catch (const Error&) {
    throw UsageError(path + " exists, and is not a profile",
                     "remove it, or give --save-profile another name");
  }
}

void WriteProfile(const Profile& profile, const std::string& path) {
  std::ofstream file(path);
  file << ProfileWriter::Of(profile, {{kVersionField, kProfileVersion}})
              .dump(2, ' ', false, ProfileJson::error_handler_t::replace)
       << '\n'
       << std::flush;
  if (!file) throw SystemError(errno, "cannot write the profile " + path);
}

}  // namespace faro
