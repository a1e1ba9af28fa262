// The floating-point modes of a kernel that the CPU runs in a GPU's place. Each macro holds to the end of its
// block, and for the threads that this one starts or wakes: libomp gives a team the modes of its first
// thread.
#ifndef ACCORD_MODES_H
#define ACCORD_MODES_H

enum { ACCORD_TRAP_MASKS = 0x1f80, ACCORD_FLUSH_BITS = 0x8040 }; // of x86's MXCSR

// Returns the modes to go back to, or -1 if nothing had to change.
static inline int accord_enter_modes(unsigned set, unsigned clear) {
  unsigned old = __builtin_ia32_stmxcsr(), wanted = (old | set) & ~clear;
  if (wanted == old)
    return -1;
  __builtin_ia32_ldmxcsr(wanted);
  return old;
}

static inline void accord_leave_modes(const int *old) {
  if (*old >= 0)
    __builtin_ia32_ldmxcsr(*old);
}

#define ACCORD_MODES(set, clear)                                                                             \
  __attribute__((cleanup(accord_leave_modes), unused)) const int modes_ = accord_enter_modes(set, clear)

// Sets -Ktrap aside.
#define ACCORD_NO_TRAPS ACCORD_MODES(ACCORD_TRAP_MASKS, 0)
// Sets -Mflushz aside too.
#define ACCORD_MODES_OF_GPU ACCORD_MODES(ACCORD_TRAP_MASKS, ACCORD_FLUSH_BITS)

#endif
