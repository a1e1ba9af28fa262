// What the files of the GPU plugin share. Driver results are passed on as they are: CUresult and cudaError_t
// agree in their numbers.
#ifndef ACCORD_GPU_H
#define ACCORD_GPU_H

#include "accord_arena.h"
#include "core/device.h"
#include "core/parts.h"
#include "core/ranges.h"
#include "driver.h"
#include <fenv.h>

#define CUDA_POINTER(name, version, ...) CUresult (*name)(__VA_ARGS__);
extern struct accord_driver {
  CUDA_FUNCTIONS(CUDA_POINTER)
  CUDA_FIRST_VERSIONS(CUDA_POINTER)
} accord_driver;

typedef struct loaded_module {
  const accord_image *image;
  CUmodule module;
} loaded_module;

typedef struct gpu {
  CUcontext context;
  pthread_mutex_t lock; // guards the rest
  loaded_module *modules;
  size_t module_count;
  range_map kernels;       // by site
  range_map spare_by_size; // the pool
  size_t spare_bytes;
  bool pooling;
  accord_stop_record *stop;
  CUevent cooperative_end;                          // of the last cooperative launch
  _Atomic size_t least[LIMIT_MALLOC_HEAP_SIZE + 1]; // of each limit: what the device code was given
  _Atomic size_t recursion_bytes;                   // of each stack, if some device code recurses
  pid_t process;
  struct {
    _Atomic bool wanted;
    pthread_mutex_t lock; // guards the rest, and is held during a launch so that the arena stays
    accord_arena current;
    size_t planned;       // the size that was last aimed for
    CUdeviceptr *records; // of the images that use it
    size_t record_count, told;
  } arena;
  struct {
    _Atomic bool wanted;  // some device code prints
    pthread_mutex_t lock; // guards the rest
    size_t bytes;         // that the ring is to have
    accord_output shared, *on_device;
  } output;
} gpu;

static inline gpu *gpu_of(accord_device *device) { return device->state; }

#define TRY(call)                                                                                            \
  do {                                                                                                       \
    accord_status status_ = (call);                                                                          \
    if (status_)                                                                                             \
      return status_;                                                                                        \
  } while (0)

// Calls the driver in the device's context, and leaves the thread in the one that it had. If a kernel has
// executed STOP, that is the error which comes back, and the program ends.
#define CU(device, function, ...)                                                                            \
  ({                                                                                                         \
    CUcontext outer_ = NULL;                                                                                 \
    CUresult called_ = accord_gpu_enter(device, &outer_) ?: accord_driver.function(__VA_ARGS__);             \
    accord_gpu_leave(device, outer_, called_);                                                               \
  })
accord_status accord_gpu_enter(accord_device *device, CUcontext *outer);
accord_status accord_gpu_leave(accord_device *device, CUcontext outer, CUresult result);

// Calls the driver where it starts up or compiles. That code does not expect the traps of -Ktrap=, and the
// threads that it starts would inherit them.
#define WITHOUT_TRAPS(call)                                                                                  \
  ({                                                                                                         \
    fenv_t program_;                                                                                         \
    fegetenv(&program_);                                                                                     \
    fesetenv(FE_DFL_ENV);                                                                                    \
    accord_status result_ = (call);                                                                          \
    fesetenv(&program_);                                                                                     \
    result_;                                                                                                 \
  })

// driver.c
int accord_gpu_count(const char **why);
accord_status accord_gpu_select(accord_device *device);
int accord_gpu_chosen_elsewhere(void);
// Adds a remedy to the explanation of the status that this thread is about to return.
accord_status accord_gpu_advise(accord_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
const char *accord_gpu_explain(accord_device *device, accord_status status);
// An exit handler: waits for kernels that may still print, stop or fail, as the driver would not.
void accord_gpu_drain(int status, void *device);

// memory.c
accord_status accord_gpu_allocate(accord_device *device, accord_memory kind, size_t bytes, void **address);
accord_status accord_gpu_release(accord_device *device, accord_memory kind, void *address);
accord_status accord_gpu_trim(accord_device *device);
accord_status accord_gpu_free_memory(accord_device *device, size_t *bytes);
accord_status accord_gpu_copy(accord_device *device, const accord_copy *copy, accord_stream stream);
accord_status accord_gpu_fill(accord_device *device, void *to, const void *value, size_t width, size_t count,
                              accord_stream stream);

// card.c
extern const accord_card accord_gpu_card;

// output.c
accord_status accord_gpu_want_output(accord_device *device, CUmodule module);
accord_status accord_gpu_resize_output(accord_device *device, size_t bytes);
// Writes out what kernels have printed. After a fault, that includes what follows an unfinished statement.
void accord_gpu_deliver(gpu *g, bool faulted);

// arena.c
accord_status accord_gpu_want_arena(accord_device *device, CUmodule module);
// The caller holds the arena's lock.
accord_status accord_gpu_fit_arena(accord_device *device, size_t gang_bytes);

// kernels.c
accord_status accord_gpu_load(accord_device *device, const accord_image *image);
accord_status accord_gpu_global(accord_device *device, const accord_image *image, const char *symbol,
                                void **address, size_t *bytes);
accord_status accord_gpu_kernel_info(accord_device *device, accord_site *site, accord_kernel_info *info);
accord_status accord_gpu_occupancy(accord_device *device, accord_site *site, int threads, size_t shared_bytes,
                                   int *blocks);
accord_status accord_gpu_launch(accord_device *device, const accord_grid *grid, accord_stream stream);

#endif
