// What constructors have registered.
#ifndef ACCORD_CORE_REGISTRY_H
#define ACCORD_CORE_REGISTRY_H

#include "device.h"

typedef struct built_for {
  const accord_plugin *nvidia, *multicore;
  bool linked; // some image is registered
  bool host;   // one of them was built with -acc=host
} built_for;
built_for accord_built_for(void);
extern _Atomic uint64_t accord_registry_size; // starts at 1, and grows with each registration
void accord_load_registry(device *d);

#endif
