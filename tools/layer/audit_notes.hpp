// The layer's side of protocol/audit.hpp: the plan of this run, the sites of calls, and the notes for clgate.
#pragma once

#include "layer/intercepted.hpp"
#include "protocol/audit.hpp"

namespace clgate::layer::audit {

using protocol::Behaviour;
using protocol::Note;
using protocol::SiteId;

void read_plan(const char* folder);
Behaviour behaviour();

// Writes the note, unless it has been written before.
void note(const Note& what);

// The place in the program from which this thread's call comes. The stack is walked only if someone asks.
class Site {
 public:
  explicit Site(std::string_view function) : function_(function) {}

  SiteId id();

  // Whether this run applies the behaviour here. A plain run takes note that it could, with where the object was made
  // and how large it is.
  bool takes(Behaviour offered, SiteId owner = 0, size_t size = 0);

  bool is_settled();

 private:
  std::string_view function_;
  SiteId id_ = 0;
};

}  // namespace clgate::layer::audit
