// What a job was given on the command line.
#pragma once

#include <faro/detail/describe.h>
#include <faro/previous.h>
#include <faro/raw/host.h>
#include <unistd.h>

#include <initializer_list>

namespace faro {

class Settings;

namespace raw {
// For a Program that needs the engine as it is made.
inline Host HostOf(const Settings& settings);
}  // namespace raw

// Faro warns of a -D setting that no task asked for, since it is probably mistyped.
class Settings {
 public:
  explicit Settings(raw::Host host) : host_(host) {}

  // The value of `-D name=value` as a string, a number or a bool, or `fallback` if none was given.
  // Throws BadSetting if it cannot be read as a T.
  template <class T>
  T Get(std::string_view name, T fallback) const {
    if (const auto text = host_.Setting(name)) {
      const std::string problem = detail::ParseText(*text, fallback);
      if (!problem.empty()) Refuse(name, *text, problem);
    }
    return fallback;
  }

  std::string Get(std::string_view name, const char* fallback) const {
    return Get<std::string>(name, fallback);
  }

  // A setting that has to be given.
  template <class T = std::string>
  T Require(std::string_view name) const {
    if (!host_.Setting(name)) throw BadSetting("this job needs -D " + std::string(name) + "=VALUE");
    return Get(name, T{});
  }

  // A setting that has to be one of `choices`. The first is the default.
  std::string Choose(std::string_view name, std::initializer_list<std::string_view> choices) const {
    const std::string_view chosen = host_.Setting(name).value_or(*choices.begin());
    std::string known;
    for (const std::string_view choice : choices) {
      if (choice == chosen) return std::string(choice);
      known.append(known.empty() ? "is not one of: " : ", ").append(choice);
    }
    Refuse(name, chosen, known);
  }

  // The path of the job's copy of a file given with --file. `name` is that file's name.
  std::string SideFile(std::string_view name) const {
    std::string path = host_.SideFolder().append("/").append(name);
    if (::access(path.c_str(), F_OK) != 0) {
      throw BadSetting("this job needs a side file named " + detail::Quote(name) +
                       ": give it with --file");
    }
    return path;
  }

  // The counters and the shared values of the step before the one that this task is in.
  faro::Previous Previous() const { return faro::Previous(host_); }

 private:
  friend raw::Host raw::HostOf(const Settings& settings);

  [[noreturn]] static void Refuse(std::string_view name, std::string_view text,
                                  const std::string& problem) {
    throw BadSetting("-D " + std::string(name) + ": " + detail::Quote(text) + " " + problem);
  }

  raw::Host host_;
};

inline raw::Host raw::HostOf(const Settings& settings) { return settings.host_; }

}  // namespace faro
