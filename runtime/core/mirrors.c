// Gives a kernel its own image's view of what images share.
#include "internal.h"

// Device code tells types apart by their descriptors' addresses, and attached members hold those.
static void retype(device *d, const accord_site *kernel, const accord_image *image) {
  operation op = accord_begin(d, kernel, &d->synchronous);
  accord_retype_attachments(&op, image);
  accord_end(&op);
}

accord_status accord_copy_mirrors(device *d, const accord_site *kernel, bool back, accord_stream stream) {
  const accord_image *image = accord_image_at(kernel);
  const accord_plugin *plugin = d->base.plugin;
  bool types = false, data = false;
  for (mirror *m = d->mirrors; m; m = m->next) {
    types |= !m->bytes && image != d->typed_for && d->attachments.root;
    data |= m->bytes && m->image == image;
  }
  // Kernels of other queues may be using the originals, and must find the result there.
  bool concurrent = stream || d->queues;
  accord_status status =
      !back && (types || data) && concurrent ? plugin->finish_device(base_of(d)) : ACCORD_OK;
  if (types && !status)
    retype(d, kernel, image);
  for (mirror *m = d->mirrors; m && !status; m = m->next) {
    accord_copy copy = {back ? m->original : m->copy, back ? m->copy : m->original, m->bytes, 1, 0, 0,
                        ACCORD_DEVICE_TO_DEVICE};
    if (m->image == image && m->bytes)
      status = plugin->copy(base_of(d), &copy, stream);
  }
  return !status && back && data && concurrent ? plugin->finish_stream(base_of(d), stream, true) : status;
}
