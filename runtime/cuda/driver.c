// Opens the CUDA driver, and passes on what its calls bring: errors, and the output and STOP of kernels.
#include "gpu.h"
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

struct accord_driver accord_driver;

static int device_count;
static char absence[512];

static void open_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) {
    snprintf(absence, sizeof absence, "the NVIDIA driver is not installed (%s)", dlerror());
    return;
  }
  const char *missing = NULL;
#define FIND(name, version, ...)                                                                             \
  if (!(*(void **)&accord_driver.name = dlsym(library, #name #version)))                                     \
    missing = #name #version;
  CUDA_FUNCTIONS(FIND)
  if (missing) {
    snprintf(absence, sizeof absence, "the NVIDIA driver is too old, as it lacks %s: install a newer one",
             missing);
    return;
  }
  int count = 0;
  CUresult result = WITHOUT_TRAPS(accord_driver.cuInit(0)) ?: accord_driver.cuDeviceGetCount(&count);
  if (result == ERROR_STUB_LIBRARY)
    snprintf(absence, sizeof absence, "libcuda.so.1 is the toolkit's stub: take it off LD_LIBRARY_PATH");
  else if (result && result != ACCORD_NO_DEVICE)
    snprintf(absence, sizeof absence, "the NVIDIA driver does not start: %s",
             accord_gpu_explain(NULL, result));
  else if (!count)
    snprintf(absence, sizeof absence,
             "the NVIDIA driver finds no device (see nvidia-smi and CUDA_VISIBLE_DEVICES)");
  else
    device_count = count;
}

int accord_gpu_count(const char **why) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_driver);
  *why = absence;
  return device_count;
}

static _Thread_local struct {
  accord_status status;
  char text[2560];
} advice;

accord_status accord_gpu_advise(accord_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(advice.text, sizeof advice.text, format, arguments);
  va_end(arguments);
  return advice.status = status;
}

const char *accord_gpu_explain(accord_device *device, accord_status status) {
  static _Thread_local char text[3072];
  (void)device;
  const char *name, *words;
  if (accord_driver.cuGetErrorName(status, &name) || accord_driver.cuGetErrorString(status, &words))
    name = "unknown", words = "the driver failed";
  bool advised = advice.status == status;
  snprintf(text, sizeof text, "%s (error %d, %s)%s%s", words, status, name, advised ? ": " : "",
           advised ? advice.text : "");
  advice.status = ACCORD_OK;
  return text;
}

// The primary context is shared with CUDA C code, which may have switched to another since the last call.
accord_status accord_gpu_select(accord_device *device) {
  CUcontext current, ours = gpu_of(device)->context;
  TRY(accord_driver.cuCtxGetCurrent(&current));
  return current == ours ? ACCORD_OK : accord_driver.cuCtxSetCurrent(ours);
}

// Prints a kernel's STOP, if there is one and no other thread has.
static bool report_stop(const accord_stop_record *stop) {
  static atomic_flag reported = ATOMIC_FLAG_INIT;
  if (!stop || !stop->stopped || atomic_flag_test_and_set(&reported))
    return false;
  int length = strnlen(stop->text, sizeof stop->text);
  accord_flush_output();
  if (length)
    fprintf(stderr, "%.*s%s", length, stop->text, stop->text[length - 1] == '\n' ? "" : "\n");
  return true;
}

accord_status accord_gpu_result(accord_device *device, CUresult result) {
  gpu *g = gpu_of(device);
  if (g->prints) // the driver hands the kernels' text to C's stdout, at many of its calls
    fflush(stdout);
  if (result && result != ACCORD_NOT_READY && report_stop(g->stop))
    exit(g->stop->status);
  return result;
}

void accord_gpu_drain(int status, void *device) {
  gpu *g = gpu_of(device);
  if (status || g->process != getpid() || !(g->prints || g->stop))
    return;
  if (!accord_gpu_select(device))
    accord_driver.cuCtxSynchronize();
  fflush(NULL);
  if (report_stop(g->stop) && g->stop->status)
    _exit(g->stop->status);
}
