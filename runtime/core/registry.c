// What constructors register: images, globals and type descriptors. Registering only takes note; each device
// catches up when it is next used.
#include "internal.h"
#include <dlfcn.h>

typedef struct note {
  const void *address; // of an image, a global or a type descriptor
  const char *symbol;
  accord_site *site;
  size_t bytes;
} note;

typedef struct notes {
  note *items;
  size_t count;
} notes;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static notes images, globals, types;
_Atomic uint64_t accord_registry_size = 1;

static void add(notes *list, note item) {
  pthread_mutex_lock(&lock);
  APPEND(list->items, list->count) = item;
  accord_registry_size++;
  pthread_mutex_unlock(&lock);
}

static bool take(const notes *list, size_t *position, note *item) {
  pthread_mutex_lock(&lock);
  bool more = *position < list->count;
  if (more)
    *item = list->items[(*position)++];
  pthread_mutex_unlock(&lock);
  return more;
}

void accord_register_image(const accord_image *image) {
  if (image->version != ACCORD_IMAGE_VERSION)
    accord_fail(NULL,
                "this program and one of its libraries were linked by different releases of accord: link "
                "both with the same one");
  Dl_info object;
  if (dladdr(image, &object))
    dlopen(object.dli_fname,
           RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE); // fails for the executable, which stays
  add(&images, (note){.address = image});
}

void accord_register_global(accord_site *site, void *host, int64_t bytes, const char *symbol) {
  if (bytes > 0)
    add(&globals, (note){host, symbol, site, bytes});
}

void accord_register_type(const void *host, const char *symbol) {
  add(&types, (note){.address = host, .symbol = symbol});
}

built_for accord_built_for(void) {
  const accord_plugin *gpu = NULL, *check = NULL, *multicore = NULL;
  size_t seen = 0;
  bool host = false;
  for (note n; take(&images, &seen, &n);) {
    const accord_image *image = n.address;
    host |= !image->gpu && !image->check && !image->multicore;
    gpu = seen == 1 || gpu ? image->gpu : NULL;
    check = seen == 1 || check ? image->check : NULL;
    multicore = seen == 1 || multicore ? image->multicore : NULL;
  }
  return (built_for){check ? check : gpu, multicore, seen > 0, host};
}

// The global's address in the nth image that holds it, or NULL.
static void *find_global(device *d, const note *n, int nth, size_t *bytes) {
  void *address = NULL;
  const accord_plugin *plugin = d->base.plugin;
  accord_status status = plugin->global && n->symbol
                             ? plugin->global(base_of(d), n->symbol, nth, &address, bytes)
                             : ACCORD_NOT_FOUND;
  if (status == ACCORD_NOT_FOUND)
    return NULL;
  accord_require(base_of(d), n->site, status, "find a global on the device");
  return address;
}

static void load_twin(device *d, range_map *map, const note *n) {
  range host = bytes_at(n->address, MAX(n->bytes, 1));
  size_t bytes;
  void *address = accord_ranges_find(map, host) ? NULL : find_global(d, n, 0, &bytes);
  if (!address)
    return;
  twin *t = accord_new(sizeof *t);
  *t = (twin){host, address};
  accord_ranges_insert(map, &t->host);
}

const void *accord_twin_type(accord_device *base, const void *host) {
  if (base->plugin->shares_memory || !host)
    return host;
  device *d = device_of(base);
  pthread_mutex_lock(&d->lock);
  twin *t = accord_ranges_find(&d->twins, bytes_at(host, 1));
  pthread_mutex_unlock(&d->lock);
  return t ? t->address : host;
}

static void load_global(operation *op, const note *n) {
  device *d = op->device;
  if (n->site->kind == ACCORD_LINK) {
    load_twin(d, &d->links, n);
    return;
  }
  range host = bytes_at(n->address, n->bytes);
  if (accord_ranges_find(&d->table, host))
    return;
  size_t bytes;
  void *address = find_global(d, n, 0, &bytes);
  if (address && bytes < n->bytes)
    accord_fail(n->site,
                "'%s' has %zu bytes on the host and %zu on the device: rebuild the files that use it",
                n->site->text, n->bytes, bytes);
  entry *e =
      accord_map(op, n->site, host, NULL, address ? address : accord_borrow(base_of(d), n->site, n->bytes));
  e->declared = true;
  if (n->site->kind == ACCORD_COPYIN)
    accord_transfer(op, n->site, e, &(shape){.hull = host, .run = n->bytes}, ACCORD_TO_DEVICE);
}

// A module variable or type descriptor that a later image has a copy of. The first image's is the one in the
// present table.
typedef struct mirror {
  const void *object; // where the later image's executable or library is loaded
  void *original, *copy;
  size_t bytes; // 0 for a type descriptor, which does not change
  struct mirror *next;
} mirror;

static const void *object_at(const void *address) {
  static _Thread_local const void *last_address, *last_object;
  Dl_info object;
  if (address != last_address)
    last_object = dladdr(last_address = address, &object) ? object.dli_fbase : NULL;
  return last_object;
}

// Called after each image is loaded, so a copy that is not known yet is that image's.
static void find_mirrors(device *d, const accord_image *image, const notes *list) {
  size_t seen = 0, bytes;
  for (note n; take(list, &seen, &n);) {
    void *copy = NULL;
    for (int nth = 1; find_global(d, &n, nth, &bytes); nth++)
      copy = find_global(d, &n, nth, &bytes);
    for (mirror *m = d->mirrors; m && copy; m = m->next)
      copy = m->copy == copy ? NULL : copy;
    if (!copy)
      continue;
    mirror *m = accord_new(sizeof *m);
    *m = (mirror){object_at(image), find_global(d, &n, 0, &bytes), copy, n.bytes, d->mirrors};
    d->mirrors = m;
  }
}

accord_status accord_copy_mirrors(device *d, const accord_site *kernel, bool back, accord_stream stream) {
  const void *object = object_at(kernel);
  accord_status status = ACCORD_OK;
  for (mirror *m = d->mirrors; m && !status; m = m->next) {
    accord_copy copy = {back ? m->original : m->copy, back ? m->copy : m->original, m->bytes, 1, 0, 0,
                        ACCORD_DEVICE_TO_DEVICE};
    if (m->object == object && m->bytes)
      status = d->base.plugin->copy(base_of(d), &copy, stream);
  }
  return status;
}

// Device code tells types apart by their descriptors' addresses, so a kernel needs those of its own image.
const void *accord_device_type(accord_region *region, const void *host) {
  accord_device *base = region ? region->state[0] : accord_current_device(NULL);
  if (!base)
    return host;
  const void *twin = accord_twin_type(base, host);
  for (mirror *m = device_of(base)->mirrors; m; m = m->next)
    if (m->original == twin && m->object == object_at(__builtin_return_address(0)))
      return m->copy;
  return twin;
}

void accord_load_registry(device *d) {
  const accord_plugin *plugin = d->base.plugin;
  uint64_t size = accord_registry_size;
  operation op = accord_begin(d, NULL, &d->synchronous);
  for (note n; take(&images, &d->images, &n);) {
    const accord_image *image = n.address;
    if (!plugin->shares_memory && !(image->gpu || image->check))
      accord_fail(NULL, "a library that was loaded late was built without -acc=%s, which is in use",
                  plugin->name);
    if (plugin->load)
      accord_require(base_of(d), NULL, plugin->load(base_of(d), image), "load the device code");
    if (d->images > 1) {
      find_mirrors(d, image, &globals);
      find_mirrors(d, image, &types);
    }
  }
  if (!plugin->shares_memory) {
    for (note n; take(&types, &d->types, &n);)
      load_twin(d, &d->twins, &n);
    for (note n; take(&globals, &d->globals, &n);)
      load_global(&op, &n);
  }
  accord_end(&op);
  d->registered = size;
}
