// Messages, and the settings whose bad values they name.
#include "report.h"
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static const char *after(const char *text) { return text + strlen(text) + 1; }
const char *accord_site_procedure(const accord_site *site) { return after(site->text); }
const char *accord_site_file(const accord_site *site) { return after(after(site->text)); }

static void say(const accord_site *site, const char *severity, const char *text) {
  accord_flush_output();
  if (site && *accord_site_file(site))
    fprintf(stderr, "%s:%d:%d: %s: %s\n", accord_site_file(site), site->line, site->column, severity, text);
  else
    fprintf(stderr, "%s: %s: %s\n",
            site && *accord_site_procedure(site) ? accord_site_procedure(site) : "accord", severity, text);
}

void accord_fail_with_note(const accord_site *site, const char *text, const accord_site *note_site,
                           const char *note) {
  // One failure is reported. Another, from an exit handler or another thread, must not call exit again.
  static pthread_mutex_t failing = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  if (pthread_mutex_lock(&failing))
    _exit(1);
  say(site, "error", text);
  if (note)
    say(note_site ? note_site : site, "note", note);
  exit(1);
}

#define FORMAT(text, format)                                                                                 \
  char text[4096];                                                                                           \
  va_list arguments;                                                                                         \
  va_start(arguments, format);                                                                               \
  vsnprintf(text, sizeof text, format, arguments);                                                           \
  va_end(arguments)

void accord_fail(const accord_site *site, const char *format, ...) {
  FORMAT(text, format);
  accord_fail_with_note(site, text, NULL, NULL);
}

void accord_warn(const accord_site *site, const char *format, ...) {
  FORMAT(text, format);
  say(site, "warning", text);
}

void *accord_new(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory)
    accord_fail(NULL, "out of host memory: cannot allocate %zu bytes", bytes);
  return memory;
}

void *accord_append(void *array, size_t *count, size_t element_bytes) {
  char **items = array;
  if (!(*count & (*count - 1)) && !(*items = realloc(*items, MAX(2 * *count, 1) * element_bytes)))
    accord_fail(NULL, "out of host memory");
  return *items + (*count)++ * element_bytes;
}

const char *accord_setting(const char *name) {
  static const char *const prefixes[] = {"ACCORD_", "NVCOMPILER_ACC_", "NV_ACC_"};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
    char variable[64];
    snprintf(variable, sizeof variable, "%s%s", prefixes[i], name);
    const char *value = getenv(variable);
    if (value && *value)
      return value;
  }
  return NULL;
}

int64_t accord_number(const char *name, const char *text, int64_t otherwise) {
  if (!text || !*text)
    return otherwise;
  char *end;
  errno = 0;
  long long value = strtoll(text, &end, 10);
  bool valid = end != text && !errno && value >= 0;
  const char *units = "KMG", *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
  if (unit) {
    valid = valid && !__builtin_mul_overflow(value, 1LL << 10 * (unit - units + 1), &value);
    end += toupper((unsigned char)end[1]) == 'B' ? 2 : 1;
  }
  if (!valid || end[strspn(end, " \t\r")])
    accord_fail(NULL, "%s is '%s', but must be a whole number that is not negative", name, text);
  return value;
}
