#pragma once

#include <functional>
#include <optional>
#include <string>

#include "device/opencl.hpp"
#include "model/layout.hpp"
#include "model/observation.hpp"
#include "model/pattern.hpp"

namespace clgate::check {

/// What a helper found when it looked at the driver's work. An empty one means that all is well.
struct [[nodiscard]] Finding {
  explicit operator bool() const { return signature.empty(); }

  std::string signature;  ///< how the driver failed, with no figure that could vary: known failures are matched on it
  std::string detail;
  std::string topic;  ///< what the failure is about; checks that say the same are taken to show the same bug
  model::Symptom symptom = model::Symptom::none;
  std::string call;
  std::string error;
};

/// Fails the check and ends it, unless all is well. `context`, such as "round 2", begins the message.
void assert_that(const Finding& finding, const std::string& context = "");

/// The same, where commands are held back that would now do harm: a worker reports the failure and ends at once.
void assert_before_commands_run(const Finding& finding);

/// Looks at the last bytes first: they are the ones still on their way if a call has returned early.
bool are_equal(model::ConstBytes actual, model::ConstBytes expected);

/// Whether `actual`, whose first byte stands at `position`, holds the pattern.
Finding holds(model::ConstBytes actual, model::Pattern expected, std::size_t position = 0);

/// The same against stored bytes. If the last command was to change only `changed`, damage elsewhere is named so.
Finding holds(model::ConstBytes actual, model::ConstBytes expected, std::optional<model::Range> changed = {});

/// A valid call of `function` gave `error`, such as "CL_INVALID_VALUE".
Finding failed_call(const std::string& function, const std::string& error);

/// What is wrong with a call, and the errors that the specification allows for that.
struct Invalid {
  const char* what;  ///< such as "an empty map"; it becomes the topic
  cl_int error;
  std::optional<cl_int> other_error;
};

/// Whether `call` is refused with such an error. If it is taken, later checks get a fresh worker.
Finding fails_with(const Invalid& invalid, const std::function<void()>& call);

/// The same for a call that enqueues a command which must never run, and which something holds back. If it is taken, a
/// worker reports that and ends at once.
Finding fails_or_ends_worker(const Invalid& invalid, const std::function<void()>& call);

}  // namespace clgate::check
