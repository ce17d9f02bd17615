/* A library that is no plugin, or a plugin for a later ABI. */
#include <leaklab/abi.h>

#ifdef FROM_THE_FUTURE
const leaklab_plugin* leaklab_plugin_entry(void) {
  static const leaklab_plugin plugin = {.size = sizeof(leaklab_plugin), .abi_version = 99};
  return &plugin;
}
#else
LEAKLAB_EXPORT int some_other_function(void) { return 0; }
#endif
