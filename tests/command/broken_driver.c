/* A driver that breaks as soon as it is loaded, in the way that BROKEN_DRIVER names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { kResultStream = 4 };

__attribute__((constructor)) static void load(void) {
  const char* const named = getenv("BROKEN_DRIVER");
  const char* const way = named != NULL ? named : "abort";
  fclose(fopen("driver-was-loaded", "w"));
  fputs("broken driver: no firmware\n", stderr);
  if (strcmp(way, "abort") == 0) abort();
  if (strcmp(way, "abort-at-exit") == 0 && atexit(abort) == 0) return;
  if (strcmp(way, "exit") == 0) _exit(0);
  if (strcmp(way, "scribble") == 0) dprintf(kResultStream, "junk\n{\"done\":true}\n");
  for (;;) pause();
}
