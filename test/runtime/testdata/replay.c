// Runs the steps of the model test on two allocatable arrays, of which the first is declared. A line of input
// is a step, its array, its queue, a count of clauses, and each clause's kind, flags, first, last and step.
// After each step it prints the host's and the current device's data.
#include "rig.h"

enum { N = 24 };
static accord_descriptor *arrays[2];

static int *data_of(int array) { return (int *)arrays[array]->base; }

static void note_error(const accord_site *site, const char *kind, const char *text,
                       const accord_site *note_site, const char *note) {
  printf("%s ", kind);
}

static accord_region *read_region(int array) {
  accord_region *r = calloc(1, sizeof *r);
  *r = (accord_region){new_site("", ACCORD_DATA, 0), 1};
  EXPECT(scanf("%ld %ld", &r->async, &r->count) == 2);
  r->clauses = calloc(r->count + 1, sizeof *r->clauses);
  for (int i = 0; i < r->count; i++) {
    // Sites are shared, so that their caches meet other data, and entries that have since been recycled.
    static accord_site *sites[32][128];
    int kind, flags;
    int64_t *s = malloc(3 * sizeof *s);
    EXPECT(scanf("%d %d %ld %ld %ld", &kind, &flags, s, s + 1, s + 2) == 5);
    sites[kind][flags] = sites[kind][flags] ? sites[kind][flags] : new_site("a", kind, flags);
    accord_descriptor *variable = ARRAY(data_of(array), 1, N);
    if (flags & ACCORD_IMPLICIT) { // of a dummy argument that stands for the section
      variable->base += s[0] * sizeof(int);
      variable->dim[0] = (accord_dim){1, (s[1] - s[0] + s[2]) / s[2], s[2] * (int64_t)sizeof(int)};
      s = NULL;
    }
    r->clauses[i] = (accord_clause){sites[kind][flags], variable, s};
  }
  return r;
}

// Unlike acc_deviceptr, this leaves the data free to move.
static void *twin_of(void *host, size_t bytes) {
  accord_region *r =
      REGION(SYNC, CLAUSE(LOOKUP, 0, &(accord_descriptor){.base = host, .element_bytes = bytes}));
  accord_use_device(r);
  return r->clauses[0].device;
}

static void show(int *version) {
  acc_wait_all();
  for (int array = 0; array < 2; array++)
    for (int *a = data_of(array); a < data_of(array) + N; a++) {
      int *twin = twin_of(a, sizeof *a);
      printf(twin ? "%d %d " : "%d - ", *a, twin ? *twin : 0);
      // Fresh values on both sides show the next step's every transfer.
      *a = ++*version;
      if (twin)
        *twin = ++*version;
    }
  printf("\n");
}

static void allocate(int array) { arrays[array]->base = calloc(N, sizeof(int)); }

int main(void) {
  use_lazy_devices(&(accord_observer){.error = note_error});
  for (int array = 0; array < 2; array++) {
    arrays[array] = ARRAY(NULL, 1, N);
    allocate(array);
  }
  accord_register_global(new_site("a", ACCORD_COPYIN, 0), arrays[0], accord_descriptor_bytes(arrays[0]), "a");
  accord_register_allocatable(new_site("a", ACCORD_CREATE, 0), arrays[0]);
  accord_region *open[1024];
  int depth = 0, version = 0, array;
  for (char step[16]; scanf("%15s %d", step, &array) == 2; show(&version)) {
    accord_region *r = read_region(array);
    if (!strcmp(step, "data")) {
      accord_region_enter(open[depth++] = r);
    } else if (!strcmp(step, "end")) {
      accord_region_exit(open[--depth]);
      acc_wait_all_device(0), acc_wait_all_device(1);
    } else if (!strcmp(step, "enter")) {
      accord_enter_data(r);
    } else if (!strcmp(step, "exit")) {
      accord_exit_data(r);
    } else if (!strcmp(step, "update")) {
      accord_update(r);
    } else if (!strcmp(step, "device")) {
      acc_set_device_num(array, acc_device_nvidia);
    } else if (!strcmp(step, "reallocate")) {
      accord_deallocate(arrays[array]->base);
      allocate(array);
    } else { // three times MOVE_ALLOC
      char *first = arrays[0]->base;
      arrays[0]->base = arrays[1]->base;
      arrays[1]->base = first;
    }
  }
  // With the arrays gone, each device has only the declared one's descriptor, which says so.
  for (array = 0; array < 2; array++) {
    accord_deallocate(arrays[array]->base);
    arrays[array]->base = NULL;
  }
  for (int device = 0; device < 2; device++) {
    acc_set_device_num(device, acc_device_nvidia);
    EXPECT(!((accord_descriptor *)twin_of(arrays[0], sizeof(void *)))->base);
    acc_wait_all();
  }
  EXPECT(live_blocks == 2);
}
