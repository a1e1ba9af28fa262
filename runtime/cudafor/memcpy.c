// The cudaMemcpy and cudaMemset families.
#include "cudafor.h"

static bool is_c_pointer(const accord_descriptor *variable) {
  // flang's type descriptor starts with the descriptor of its bindings, and then that of its name.
  enum { NAME_OFFSET = 64, CPTR_TYPE = 41 };
  const char *type = derived_type_of(variable);
  if (variable->rank || variable->element_bytes != sizeof(void *))
    return false;
  if (!type)
    return variable->type == CPTR_TYPE;
  const accord_descriptor *name = (const void *)(type + NAME_OFFSET);
  return name->element_bytes > 12 && !memcmp(name->base, "__builtin_c_", 12);
}

operand accord_cuf_operand(const accord_descriptor *variable) {
  if (is_c_pointer(variable))
    return (operand){*(char **)variable->base, 1};
  return (operand){variable->base, variable->element_bytes};
}

typedef struct extent {
  int64_t width, height, to_pitch, from_pitch;
} extent;

static int copy(operand to, operand from, extent e, int64_t stream, bool wait) {
  WITH_DEVICE(d);
  size_t unit = to.unit > 1 ? to.unit : from.unit;
  if (e.width < 0 || e.height < 0)
    return accord_cuf_note(ACCORD_INVALID_VALUE);
  if (!e.width || !e.height)
    return ACCORD_OK;
  if (!to.address || !from.address)
    return accord_cuf_note(ACCORD_INVALID_VALUE);
  if (e.height > 1 && (e.to_pitch < e.width || e.from_pitch < e.width))
    return accord_cuf_note(CUF_INVALID_PITCH);
  accord_copy c = {to.address,        from.address,        e.width * unit,   e.height,
                   e.to_pitch * unit, e.from_pitch * unit, ACCORD_BY_ADDRESS};
  TRY(accord_copy_bytes(d, NULL, &c, accord_cuf_stream(stream)));
  return wait ? accord_cuf_note(d->plugin->finish_stream(d, accord_cuf_stream(stream), true)) : ACCORD_OK;
}

static int64_t stream_among(const accord_descriptor *direction, const accord_descriptor *stream) {
  if (stream)
    return integer_in(stream);
  // A direction is a small number even where default integers have 8 bytes.
  return direction && direction->element_bytes == 8 && (uint64_t)integer_in(direction) > 4
             ? integer_in(direction)
             : ACCORD_UNSET;
}

typedef const accord_descriptor *any;

// Whether there is a gap within an array's first `count` elements. If so, they must be all of it.
static bool is_scattered(any array, int64_t count) {
  int64_t run = 1;
  for (int k = 0; k < array->rank && run < count; run *= array->dim[k++].extent) {
    if (array->dim[k].extent <= 1 || array->dim[k].stride == run * (int64_t)array->element_bytes)
      continue;
    if (count != elements_of(array))
      accord_fail(NULL, "cudaMemcpy and cudaMemset take a section that is not contiguous only as a whole");
    return true;
  }
  return false;
}

// A contiguous operand as an array with the shape of a section.
static any shaped_like(any_descriptor *room, any section, any contiguous) {
  pack_strides(copy_descriptor(room, section));
  room->d.base = accord_cuf_operand(contiguous).address;
  return &room->d;
}

static int copy_elements(any to, any from, int64_t count, int64_t stream, bool wait) {
  bool scatters = is_scattered(to, count), gathers = is_scattered(from, count);
  if (!scatters && !gathers)
    return copy(accord_cuf_operand(to), accord_cuf_operand(from), (extent){.width = count, .height = 1},
                stream, wait);
  WITH_DEVICE(d);
  any_descriptor room;
  accord_cuf_copy_sections(scatters ? to : shaped_like(&room, from, to),
                           gathers ? from : shaped_like(&room, to, from), accord_cuf_stream(stream));
  return wait ? accord_cuf_note(d->plugin->finish_stream(d, accord_cuf_stream(stream), true)) : ACCORD_OK;
}

int accord_cudaMemcpy(any to, any from, int64_t count) {
  return copy_elements(to, from, count, ACCORD_UNSET, true);
}

int accord_cudaMemcpyAsync(any to, any from, int64_t count, any direction, any stream) {
  return copy_elements(to, from, count, stream_among(direction, stream), false);
}

int accord_cudaMemcpy2D(any to, int64_t to_pitch, any from, int64_t from_pitch, int64_t width,
                        int64_t height) {
  return copy(accord_cuf_operand(to), accord_cuf_operand(from), (extent){width, height, to_pitch, from_pitch},
              ACCORD_UNSET, true);
}

int accord_cudaMemcpy2DAsync(any to, int64_t to_pitch, any from, int64_t from_pitch, int64_t width,
                             int64_t height, any direction, any stream) {
  return copy(accord_cuf_operand(to), accord_cuf_operand(from), (extent){width, height, to_pitch, from_pitch},
              stream_among(direction, stream), false);
}

// CUDA orders this copy with all the work, earlier and later, of both devices and of the current one.
int accord_cudaMemcpyPeer(any to, int64_t to_device, any from, int64_t from_device, int64_t count) {
  WITH_DEVICE(d);
  accord_device *involved[3] = {d};
  TRY(accord_numbered_device(to_device, &involved[1]));
  TRY(accord_numbered_device(from_device, &involved[2]));
  for (int i = 0; i < 3; i++)
    TRY(d->plugin->finish_device(involved[i]));
  return accord_cudaMemcpy(to, from, count);
}

// This one is in order with its stream alone. The addresses say which devices are meant.
int accord_cudaMemcpyPeerAsync(any to, int64_t to_device, any from, int64_t from_device, int64_t count,
                               int64_t stream) {
  accord_device *named;
  TRY(accord_numbered_device(to_device, &named));
  TRY(accord_numbered_device(from_device, &named));
  return copy_elements(to, from, count, stream, false);
}

static operand symbol_at(any symbol, any offset) {
  return (operand){symbol->base + (offset ? integer_in(offset) : 0) * symbol->element_bytes,
                   symbol->element_bytes};
}

int accord_cudaMemcpyToSymbol(any symbol, any from, int64_t count, any offset) {
  return copy(symbol_at(symbol, offset), accord_cuf_operand(from), (extent){.width = count, .height = 1},
              ACCORD_UNSET, true);
}

int accord_cudaMemcpyFromSymbol(any to, any symbol, int64_t count, any offset) {
  return copy(accord_cuf_operand(to), symbol_at(symbol, offset), (extent){.width = count, .height = 1},
              ACCORD_UNSET, true);
}

// The value has the type of the array. Zero fits every type.
static int fill(operand to, any value, int64_t count, int64_t stream) {
  static const char zero[16];
  WITH_DEVICE(d);
  const char *bits = value->base;
  if (value->element_bytes <= sizeof zero && !memcmp(bits, zero, value->element_bytes)) {
    count *= to.unit, to.unit = 1;
  } else if (to.unit > 1 && (to.unit != value->element_bytes || to.unit > 16 || to.unit & (to.unit - 1))) {
    return accord_cuf_note(ACCORD_INVALID_VALUE);
  }
  if (count < 0 || (count && !to.address))
    return accord_cuf_note(ACCORD_INVALID_VALUE);
  return accord_cuf_note(
      count ? d->plugin->fill(d, to.address, bits, to.unit, count, accord_cuf_stream(stream)) : ACCORD_OK);
}

int accord_cudaMemsetAsync(any data, any value, int64_t count, int64_t stream) {
  if (!is_scattered(data, count))
    return fill(accord_cuf_operand(data), value, count, stream);
  // A section gets a copy of a filled array.
  WITH_DEVICE(d);
  any_descriptor room;
  accord_descriptor *values = copy_descriptor(&room, data);
  TRY(accord_cuf_obtain(ACCORD_CUF_DEVICE, pack_strides(values), (void **)&values->base));
  accord_status status = fill(accord_cuf_operand(values), value, count, stream);
  if (!status)
    accord_cuf_copy_sections(data, values, accord_cuf_stream(stream));
  status = status ? status : d->plugin->finish_stream(d, accord_cuf_stream(stream), true);
  accord_cuf_release(values->base);
  return accord_cuf_note(status);
}

int accord_cudaMemset2D(any data, int64_t pitch, any value, int64_t width, int64_t height) {
  operand row = accord_cuf_operand(data);
  TRY(width > pitch ? CUF_INVALID_PITCH : ACCORD_OK);
  for (int64_t i = 0; i < height; i++, row.address += pitch * row.unit)
    TRY(fill(row, value, width, ACCORD_UNSET));
  return ACCORD_OK;
}

int accord_cudaMemset(any data, any value, int64_t count) {
  return accord_cudaMemsetAsync(data, value, count, ACCORD_UNSET);
}
