// void accord_fiber_switch(void **from, void *to) saves the callee-saved registers on the stack, stores the
// stack pointer in *from, and returns on the stack `to`. swapcontext would make a system call each time.
// fiber.c builds the first frame of a stack, and knows its size and the place of the return address.
  .text
  .globl accord_fiber_switch
  .hidden accord_fiber_switch
  .type accord_fiber_switch, %function
  .p2align 4
accord_fiber_switch:
  push %rbp
  push %rbx
  push %r12
  push %r13
  push %r14
  push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15
  pop %r14
  pop %r13
  pop %r12
  pop %rbx
  pop %rbp
  ret
  .size accord_fiber_switch, . - accord_fiber_switch
  .section .note.GNU-stack, "", %progbits
