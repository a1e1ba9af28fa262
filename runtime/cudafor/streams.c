// Streams, events and default streams.
#include "cudafor.h"

enum { NON_BLOCKING = 1, PER_THREAD_STREAM = 2, DISABLE_TIMING = 2, INTERPROCESS = 4, EVENT_FLAGS = 7 };

static _Thread_local int64_t default_stream;
static _Atomic bool has_tied_streams;

int64_t accord_cuf_stream_of(const void *address) {
  return has_tied_streams ? accord_allocation_at(address, 1).stream : ACCORD_UNSET;
}

// The legacy stream orders more than the per-thread one, so it can stand for it.
accord_stream accord_cuf_stream(int64_t stream) {
  if (stream == ACCORD_UNSET)
    stream = default_stream;
  return (uint64_t)stream <= PER_THREAD_STREAM ? NULL : (accord_stream)stream;
}

int accord_cuf_set_thread_stream(int64_t stream) {
  default_stream = stream;
  return ACCORD_OK;
}

int accord_cuf_set_data_stream(const accord_descriptor *variable, int64_t stream) {
  if (!variable->base)
    return accord_cuf_note(ACCORD_INVALID_VALUE);
  size_t bytes = elements_of(variable) * variable->element_bytes;
  accord_tie_stream(variable->base, bytes ? bytes : 1, stream);
  has_tied_streams = true;
  return ACCORD_OK;
}

int64_t accord_cudaforGetDefaultStream(const accord_descriptor *variable) {
  int64_t stream = variable ? accord_cuf_stream_of(variable->base) : ACCORD_UNSET;
  return stream == ACCORD_UNSET ? default_stream : stream;
}

// A device that runs all work at once has one priority.
int accord_cudaStreamCreateWithPriority(accord_stream *stream, int64_t flags, int64_t priority) {
  WITH_DEVICE(d);
  TRY(flags & ~NON_BLOCKING ? ACCORD_INVALID_VALUE : ACCORD_OK);
  return accord_cuf_note(
      ON_CARD(d, d->plugin->create_stream(d, !flags, stream), create_stream, flags, priority, stream));
}

int accord_cudaStreamCreateWithFlags(accord_stream *stream, int64_t flags) {
  return accord_cudaStreamCreateWithPriority(stream, flags, 0);
}

int accord_cudaStreamCreate(accord_stream *stream) { return accord_cudaStreamCreateWithFlags(stream, 0); }

int accord_cudaStreamGetPriority(int64_t stream, int *priority) {
  WITH_DEVICE(d);
  *priority = 0;
  return accord_cuf_note(ON_CARD(d, ACCORD_OK, stream_priority, accord_cuf_stream(stream), priority));
}

int accord_cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  WITH_DEVICE(d);
  *least = *greatest = 0;
  return accord_cuf_note(ON_CARD(d, ACCORD_OK, priority_range, least, greatest));
}

int accord_cudaStreamDestroy(int64_t stream) {
  WITH_DEVICE(d);
  if (!accord_cuf_stream(stream))
    return accord_cuf_note(ACCORD_INVALID_HANDLE);
  if (stream == default_stream)
    default_stream = 0;
  if (has_tied_streams)
    accord_untie_stream(stream);
  return accord_cuf_note(d->plugin->destroy_stream(d, (accord_stream)stream));
}

int accord_cudaStreamSynchronize(const accord_descriptor *stream) {
  WITH_DEVICE(d);
  return accord_cuf_note(
      d->plugin->finish_stream(d, accord_cuf_stream(stream ? integer_in(stream) : ACCORD_UNSET), true));
}

int accord_cudaStreamQuery(int64_t stream) {
  WITH_DEVICE(d);
  return accord_cuf_note(d->plugin->finish_stream(d, accord_cuf_stream(stream), false));
}

int accord_cudaStreamWaitEvent(int64_t stream, const accord_event *event) {
  WITH_DEVICE(d);
  return accord_cuf_note(d->plugin->await_event(d, accord_cuf_stream(stream), *event));
}

int accord_cudaEventCreateWithFlags(accord_event *event, int64_t flags) {
  WITH_DEVICE(d);
  bool timed = !(flags & DISABLE_TIMING);
  TRY(flags & ~EVENT_FLAGS || (flags & INTERPROCESS && timed) ? ACCORD_INVALID_VALUE : ACCORD_OK);
  return accord_cuf_note(ON_CARD(d, d->plugin->create_event(d, timed, event), create_event, flags, event));
}

int accord_cudaEventCreate(accord_event *event) { return accord_cudaEventCreateWithFlags(event, 0); }

int accord_cudaEventDestroy(const accord_event *event) {
  WITH_DEVICE(d);
  return accord_cuf_note(d->plugin->destroy_event(d, *event));
}

int accord_cudaEventRecord(const accord_event *event, int64_t stream) {
  WITH_DEVICE(d);
  return accord_cuf_note(d->plugin->record_event(d, *event, accord_cuf_stream(stream)));
}

int accord_cudaEventQuery(const accord_event *event) {
  WITH_DEVICE(d);
  return accord_cuf_note(d->plugin->finish_event(d, *event, false));
}

int accord_cudaEventSynchronize(const accord_event *event) {
  WITH_DEVICE(d);
  return accord_cuf_note(d->plugin->finish_event(d, *event, true));
}

int accord_cudaEventElapsedTime(float *milliseconds, const accord_event *start, const accord_event *end) {
  WITH_DEVICE(d);
  return accord_cuf_note(d->plugin->elapsed(d, *start, *end, milliseconds));
}
