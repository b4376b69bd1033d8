// A mapper, combiner or reducer may have Setup(out) and Cleanup(out), or the same without `out`.
// One that is meant as such, and that Faro would never call, does not compile.
#pragma once

#include <type_traits>

namespace faro::detail {

// NOLINTBEGIN(readability-identifier-naming)
struct HookNames {
  int Setup;
  int Cleanup;
};
// NOLINTEND(readability-identifier-naming)

// In this, a name is ambiguous if `Part` has any member of that name, even a template or a private
// one. A class that cannot be a base is asked directly, which misses those.
template <class Part>
struct BesideHookNames : Part, HookNames {};

template <class Part>
concept CanBeBase = std::is_class_v<Part> && !std::is_final_v<Part>;
template <class Part>
concept NamesSetup =
    (CanBeBase<Part> && !requires { &BesideHookNames<Part>::Setup; }) || requires { &Part::Setup; };
template <class Part>
concept NamesCleanup = (CanBeBase<Part> && !requires { &BesideHookNames<Part>::Cleanup; }) ||
                       requires { &Part::Cleanup; };

template <class Part, class Out>
concept MisspellsSetup = requires(Part& part, Out& out) { part.setup(out); } ||
                         requires(Part& part, Out& out) { part.setUp(out); } ||
                         requires(Part& part, Out& out) { part.SetUp(out); } ||
                         requires(Part& part, Out& out) { part.set_up(out); };
template <class Part, class Out>
concept MisspellsCleanup = requires(Part& part, Out& out) { part.cleanup(out); } ||
                           requires(Part& part, Out& out) { part.cleanUp(out); } ||
                           requires(Part& part, Out& out) { part.CleanUp(out); } ||
                           requires(Part& part, Out& out) { part.clean_up(out); };

template <class Part, class Out>
void SetUp(Part& part, Out& out) {
  if constexpr (requires { part.Setup(out); }) {
    part.Setup(out);
  } else if constexpr (requires { part.Setup(); }) {
    part.Setup();
  } else {
    static_assert(!NamesSetup<Part>,
                  "Faro cannot call this Setup: make it public, as void Setup(auto& out)");
    static_assert(!MisspellsSetup<Part, Out>,
                  "Faro never calls a hook spelt setup: write void Setup(auto& out)");
  }
}

template <class Part, class Out>
void CleanUp(Part& part, Out& out) {
  if constexpr (requires { part.Cleanup(out); }) {
    part.Cleanup(out);
  } else if constexpr (requires { part.Cleanup(); }) {
    part.Cleanup();
  } else {
    static_assert(!NamesCleanup<Part>,
                  "Faro cannot call this Cleanup: make it public, as void Cleanup(auto& out)");
    static_assert(!MisspellsCleanup<Part, Out>,
                  "Faro never calls a hook spelt cleanup: write void Cleanup(auto& out)");
  }
}

}  // namespace faro::detail
