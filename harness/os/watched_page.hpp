#pragma once

namespace clgate::os {

/// A page that tells whether any thread reads or writes it, and lets it do so. There is one at a time. It stays mapped
/// afterwards, for a driver that looks later still.
class WatchedPage {
 public:
  WatchedPage();
  WatchedPage(const WatchedPage&) = delete;
  WatchedPage& operator=(const WatchedPage&) = delete;
  ~WatchedPage();

  void* address() const { return page_; }

  void watch() const;
  bool was_touched() const;

 private:
  void* page_;
};

}  // namespace clgate::os
