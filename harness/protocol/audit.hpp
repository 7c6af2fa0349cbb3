#pragma once

// What `clgate audit` and its layer say to each other, through two files in the folder that kAuditVariable names.

#include <cstdint>

namespace clgate::protocol {

/// A choice that the specification leaves to a driver. They are tried in this order, in which a mistake that several
/// would show meets first the one that names it best.
enum class Behaviour {
  as_it_is,
  late_source,
  invalidated_map,
  lost_stores,
  unmapped_is_gone,
  late_delivery,
  copied_host_pointer,
  dirty_memory,
  other_order,
  early_transfer,
  call_order,
  no_pinned_memory,
  failure_at_first_use,
};

/// A rule of the specification that calls can be seen to break.
enum class Rule { shared_host_pointer, use_while_mapped, write_while_mapped, overlapping_maps };

/// A call and the stack that leads to it, as a number that is the same in every run. 0 is none.
using SiteId = std::uint64_t;

/// The layer reads this file. It holds a Behaviour, and then pairs of a Treatment and a site, all as numbers.
inline constexpr const char* kPlanFile = "plan";

enum class Treatment {
  altered,  ///< the behaviour applies here
  settled,  ///< a mistake was found here; its commands end within the call, so that it does not show again
};

/// Each process appends lines to this file: the numbers of a Note, in the order of its fields, and for a site its text.
inline constexpr const char* kNotesFile = "notes";

struct Note {
  enum class Kind {
    loaded,
    site,            ///< its text is the function, and then for each frame a tab, an address, a blank and a file
    chance,          ///< the behaviour `which` could apply at the site
    breach,          ///< the call at the site breaks the rule `which`, together with the call at `other`
    source_changed,  ///< the source of the site's transfer changed while the transfer was held
    several_queues,  ///< commands may run in another order than that of their calls
    unheld,          ///< the program can see a command run without waiting for it, so none is held from here on
    kernel_refused,  ///< the command that was refused memory is a kernel
    enqueued_again,  ///< a process that was refused memory enqueued a further command
    went_on,         ///< a process that was refused memory ended with status 0
    stopped,         ///< one began to exit with another status
  };

  Kind kind = Kind::loaded;
  int which = 0;
  SiteId site = 0;
  SiteId other = 0;
  SiteId owner = 0;        ///< where the memory object was made
  std::uint64_t size = 0;  ///< of that object
};

}  // namespace clgate::protocol
