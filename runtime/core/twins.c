// Each image has device code of its own, and so its own copy of a module variable or type descriptor that
// several use.
#include "device.h"
#include "ranges.h"

void accord_add_mirror(device *d, const accord_image *image, void *original, void *copy, size_t bytes) {
  for (mirror *m = d->mirrors; m; m = m->next)
    if (m->copy == copy)
      return;
  if (copy == original)
    return;
  mirror *m = accord_new(sizeof *m);
  *m = (mirror){image, original, copy, bytes, d->mirrors};
  d->mirrors = m;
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

const void *accord_type_in(device *d, const accord_image *image, const void *host) {
  const void *twin = accord_twin_type(base_of(d), host);
  for (mirror *m = d->mirrors; m; m = m->next)
    if (m->original == twin && m->image == image)
      return m->copy;
  return twin;
}
