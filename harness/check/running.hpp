#pragma once

// The state behind context.hpp, for the code that runs checks.

#include <functional>
#include <optional>
#include <string>

#include "check/registry.hpp"
#include "device/session.hpp"
#include "protocol/messages.hpp"
#include "sequence/features.hpp"

namespace clgate::check {

/// Makes this the outcome of the check in progress, unless it has one: the first reason to stop is the one reported.
void conclude_with(model::Observation ending);

/// What the checks of one worker share. There is one at a time.
struct Running : boost::noncopyable {
  Running(protocol::Job given, std::function<void(const protocol::Message&)> sender);
  ~Running();

  static Running& current();

  protocol::Job job;
  std::function<void(const protocol::Message&)> send;
  std::function<void()> report_now;  ///< in a worker: reports the check in progress, and ends the process if it must
  std::optional<device::Session> session;
  std::optional<device::Session> pair_session;
  std::vector<std::function<void()>> clean_ups;  ///< for what suites keep between checks; run before the sessions go

  /// The state of the check in progress.
  struct {
    model::Observation observation;
    std::uint32_t seed = 0;
    std::string id;
    bool is_sequence = false;     ///< it then knows its features beforehand, and leaves them out by itself
    sequence::Features features;  ///< of all its commands
    std::uint32_t patterns_taken = 0;
    std::string doubt;  ///< why it cannot pass, though it may still fail
    bool call_failed = false;
    bool must_retire = false;  ///< later checks need a fresh process, as after an invalid call that the driver took
  } check;
};

}  // namespace clgate::check
