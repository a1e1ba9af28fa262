// What the C and Fortran forms of the OpenACC library share.
#ifndef ACCORD_CORE_LIBRARY_H
#define ACCORD_CORE_LIBRARY_H

#include "report.h"

// A data routine of the library is a directive with one clause, of the site's kind.
void *accord_data_routine(accord_site *site, const accord_descriptor *variable, int64_t async);
bool accord_is_present(const accord_descriptor *variable);
void accord_attach_routine(void *holder, bool is_descriptor, int64_t async);
void accord_detach_routine(void *holder, bool finalize, int64_t async);
// X(routine, clause kind, clause flags)
#define DATA_ENTRY_ROUTINES(X) X(copyin, ACCORD_COPYIN, 0) X(create, ACCORD_CREATE, 0)
#define OTHER_DATA_ROUTINES(X)                                                                               \
  X(copyout, ACCORD_COPYOUT, 0)                                                                              \
  X(copyout_finalize, ACCORD_COPYOUT, ACCORD_FINALIZE)                                                       \
  X(delete, ACCORD_DELETE, 0)                                                                                \
  X(delete_finalize, ACCORD_DELETE, ACCORD_FINALIZE)                                                         \
  X(update_device, ACCORD_UPDATE_DEVICE, 0)                                                                  \
  X(update_self, ACCORD_UPDATE_SELF, 0)

#endif
