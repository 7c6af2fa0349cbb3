#pragma once

// Runs a user's program under each behaviour that the specification allows a driver, and finds the calls to blame for
// a result that changes.

#include <functional>
#include <variant>

#include "model/verdict.hpp"
#include "program/audit_runs.hpp"

namespace clgate::program::audit {

struct Finding {
  std::variant<Behaviour, Rule> cause;
  std::vector<Site> calls;
  std::optional<Site> earlier_call;  ///< the other one that it takes to break a rule
  bool needs_others = false;         ///< the result changes only if further calls are altered too
  std::string difference;
  std::optional<Run> run;
};

/// Something that keeps the audit from vouching for the program.
struct Doubt {
  enum class Cause {
    not_loaded,
    not_written,
    crashes,
    fails_at_once,
    plain_runs_differ,
    does_not_repeat,
    unexplained,
    overdue,
  };

  Cause cause = Cause::not_loaded;
  std::string detail;
  Behaviour behaviour = Behaviour::as_it_is;
  std::optional<Run> run;
};

struct Audit {
  std::vector<std::string> compared;
  Run plain;
  std::vector<Finding> findings;
  std::vector<Doubt> doubts;
  /// A kernel that, when refused its memory, made the program compute otherwise and get another result. That may be a
  /// sound fallback with other rounding, so it is no finding.
  std::optional<Finding> detour;
  std::vector<Behaviour> tried;
  int runs = 0;

  model::ExitStatus status() const;
  bool has_evidence() const { return status() != model::ExitStatus::passed || detour; }
};

/// Calls `announce` before it tries each behaviour. Throws Error if the program cannot be started, and at a signal to
/// stop. However it ends, each compared file holds the result of the program as it is.
Audit audit(const std::vector<std::string>& command, const std::vector<std::string>& compared,
            const std::function<void(Behaviour)>& announce);

}  // namespace clgate::program::audit
