#pragma once

#include <map>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "protocol/audit.hpp"

namespace clgate::program::audit {

using protocol::Behaviour;
using protocol::Note;
using protocol::Rule;
using protocol::SiteId;

struct Site {
  std::string function;
  std::vector<std::string> frames;  ///< innermost first, each an address and a file

  /// Whether both are one call in the source, whatever led to it.
  bool is_same_call(const Site& other) const;
};

/// What the layer wrote in all the processes of a run.
class Notes {
 public:
  /// Adds those of the file that are new. A line that a killed process left unfinished is dropped.
  void read(const os::Path& file);

  /// In the order in which they were first written.
  std::vector<Note> of_kind(Note::Kind kind) const;
  std::vector<Note> chances_of(Behaviour behaviour) const;
  bool has(Note::Kind kind) const { return !of_kind(kind).empty(); }

  Site site(SiteId id) const;
  bool has_site_unknown_to(const Notes& other) const;

 private:
  std::vector<Note> notes_;
  std::map<SiteId, Site> sites_;
};

}  // namespace clgate::program::audit
