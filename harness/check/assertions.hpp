#pragma once

#include <functional>
#include <optional>
#include <string>

#include "device/opencl.hpp"
#include "model/layout.hpp"
#include "model/observation.hpp"
#include "model/pattern.hpp"

namespace clgate::check {

/// Whether the driver did what a check asks of it. It is true if so, and else holds the observation of the failure.
struct [[nodiscard]] Assertion {
  Assertion() = default;
  /// The signature says how the driver failed, with no figure that could vary, since known failures are matched on it.
  /// `claim`, from device/recording.hpp, is the same assertion for a C program.
  Assertion(const std::string& signature, const std::string& detail, std::size_t claim = 0)
      : failure{.outcome = model::Outcome::violated, .detail = detail, .signature = signature, .recorded_step = claim} {
  }
  explicit operator bool() const { return failure.outcome == model::Outcome::completed; }

  model::Observation failure;
};

/// Fails the check and ends it, unless the assertion holds. `context`, such as "round 2", begins the message.
void assert_that(const Assertion& assertion, const std::string& context = "");

/// The same assertion under a signature and words of the check's own. It still says which bytes were wrong.
Assertion named(const std::string& signature, const std::string& detail, const Assertion& assertion);

/// As assert_that(), where commands are held back that would now do harm: a worker reports the failure and ends at
/// once.
void assert_before_commands_run(const Assertion& assertion);

/// Ends the check as passed, where the driver has made a legal choice after which its objects must not be used. A
/// worker reports that and ends at once.
[[noreturn]] void pass_before_commands_run(const std::string& choice);

/// Compares the last bytes first, since they are the ones still on their way if a call has returned early.
bool are_equal(model::ConstBytes actual, model::ConstBytes expected);

/// Whether `actual`, whose first byte stands at `position`, holds the pattern.
Assertion holds(model::ConstBytes actual, model::Pattern expected, std::size_t position = 0);

/// The same against stored bytes. If the last command was to change only `changed`, damage elsewhere is named so.
Assertion holds(model::ConstBytes actual, model::ConstBytes expected, std::optional<model::Range> changed = {});

/// A valid call of `function` gave `error`, such as "CL_INVALID_VALUE".
model::Observation failed_call(const std::string& function, const std::string& error);

/// What is wrong with a call, and the errors that the specification allows for that.
struct Invalid {
  const char* what;  ///< such as "an empty map"; it becomes the topic
  cl_int error;
  std::optional<cl_int> other_error;
};

/// For a call that returns its status: throws cl::Error unless that is CL_SUCCESS.
void succeed(const char* function, cl_int status);

/// Whether `call` is refused with such an error. If it is taken, later checks get a fresh worker.
Assertion fails_with(const Invalid& invalid, const std::function<void()>& call);

}  // namespace clgate::check
