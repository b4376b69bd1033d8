#include "jobs/streaming/task_context.h"

#include <unistd.h>

#include <cstdlib>

#include "common/files/object_url.h"

namespace faro::streaming {
namespace {

Properties ReadProperties(raw::Host host) {
  Properties properties;
  for (const raw::Text& name : host.SettingNames()) {
    properties.emplace(name.View(), host.Setting(name.View()).value_or(""));
  }
  return properties;
}

std::string Padded(uint64_t number, size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width - std::min(width, digits.size()), '0') + digits;
}

// Hadoop sets a task's variables from a shell script, so $NAME and ${NAME} stand for others.
std::string Expanded(std::string_view text, const std::map<std::string, std::string>& variables) {
  const auto is_in_name = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  std::string expanded;
  for (size_t sign = 0; (sign = text.find('$')) != std::string_view::npos;) {
    expanded += text.substr(0, sign);
    const bool has_braces = text.substr(sign).starts_with("${");
    text.remove_prefix(sign + (has_braces ? 2 : 1));
    const std::string name(text.begin(), std::ranges::find_if_not(text, is_in_name));
    expanded += name.empty() ? "$" : variables.contains(name) ? variables.at(name) : "";
    text.remove_prefix(std::min(name.size() + (has_braces ? 1 : 0), text.size()));
  }
  return expanded.append(text);
}

}  // namespace

TaskContext::TaskContext(raw::Host host)
    : host_(host), properties_(ReadProperties(host)), config_(ReadConfig(properties_)) {}

void TaskContext::BeginTask(bool is_map) {
  is_map_ = is_map;
  const std::string job = config_.submitted + "_" + Padded(host_.JobId(), 4);
  const std::string task =
      job + (is_map ? "_m_" : "_r_") + Padded(static_cast<uint64_t>(host_.TaskNumber()), 6);
  properties_["mapreduce.job.id"] = "job_" + job;
  properties_["mapreduce.task.id"] = "task_" + task;
  properties_["mapreduce.task.attempt.id"] =
      "attempt_" + task + "_" + std::to_string(host_.EarlierAttempts());
  properties_["mapreduce.task.partition"] = std::to_string(host_.TaskNumber());
  properties_["mapreduce.task.ismap"] = is_map ? "true" : "false";
  properties_["mapreduce.job.maps"] = std::to_string(host_.Maps());
  properties_["mapreduce.job.reduces"] = std::to_string(host_.Reducers());
}

void TaskContext::BeginInput(const raw::InputInfo& input) {
  const std::string path(input.path.View());
  properties_["mapreduce.map.input.file"] = IsObjectUrl(path) ? path : "file:" + path;
  properties_["mapreduce.map.input.start"] = std::to_string(input.begin);
  properties_["mapreduce.map.input.length"] =
      std::to_string(std::min(input.end, input.stored_size) - input.begin);
}

void TaskContext::WarnOfLeftovers() const {
  if (const std::optional<std::string> name =
          work_folder_ ? work_folder_->Leftover() : std::nullopt) {
    host_.Warn(
        "files-discarded",
        "a command wrote files in its working folder, which is removed with its task, as in Hadoop",
        "one was " + raw::Quote(*name) +
            "; print what is to be kept, or write it to an absolute path");
  }
}

const std::string& TaskContext::WorkingFolder() {
  if (!work_folder_) {
    work_folder_.emplace(config_, host_.SideFolder(), host_.ScratchFolder() + "/work");
  }
  return work_folder_->Path();
}

std::map<std::string, std::string> TaskContext::Variables() {
  std::map<std::string, std::string> variables = AsEnvironment(properties_);
  variables["PWD"] = WorkingFolder();
  variables["TMPDIR"] = work_folder_->TemporaryFolder();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  for (const auto& [name, value] : is_map_ ? config_.map_variables : config_.reduce_variables)
    variables[name] = Expanded(value, variables);
  for (const auto& [name, value] : config_.cmdenv) variables[name] = value;
  return variables;
}

std::vector<std::string> TaskContext::Environment() {
  std::vector<std::string> environment;
  for (const auto& [name, value] : Variables())
    environment.emplace_back(name).append("=").append(value);
  return environment;
}

Launch TaskContext::LaunchFor(const RoleConfig& step) {
  // Hadoop finds the program on its own PATH, whatever -cmdenv gives the command.
  std::string search_path = Variables()["PATH"];
  if (const char* own = std::getenv("PATH"); own != nullptr && search_path != own)
    search_path.insert(0, std::string(own) + ':');
  return PrepareLaunch(config_, step, WorkingFolder(), search_path);
}

}  // namespace faro::streaming
