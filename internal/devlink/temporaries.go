package devlink

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"accord/internal/dialect/rt"
)

const (
	// largestTemporary is the most that a temporary of known size takes of the stack.
	largestTemporary = 2048
	// spareBytes is the room for one whose size only run time knows. If it is larger, it goes to the arena.
	spareBytes = 256
)

var (
	mallocPattern  = regexp.MustCompile(`^  (%\w+) = call ptr @accord_dev_malloc\(i64 (%?\w+)\)(.*)`)
	freePattern    = regexp.MustCompile(`^  call void @accord_dev_free\(ptr (%\w+)\)(.*)`)
	copyInPattern  = regexp.MustCompile(`^  call void @_FortranACopyInAssign\(ptr (%\w+), (ptr \S+), .*\)(.*)`)
	copyOutPattern = regexp.MustCompile(`^  call void @_FortranACopyOutAssign\((ptr \S+), ptr (%\w+), .*\)(.*)`)
)

// placeTemporaries keeps array temporaries off the heap. flang allocates one even for `[x, y, z]`, and on a GPU
// malloc costs as much as thousands of instructions, while a small array on the stack ends up in registers. flang makes
// these after the last pass of accord's, so the storage plan ends here.
//
// A temporary is an allocation whose function frees that very value; what ALLOCATE makes comes back through
// memory. The contiguous copy of an argument is known by its descriptor.
func (m *module) placeTemporaries() {
	sites := 0
	site := func(line string) string {
		name := fmt.Sprint("accord_temporary_", sites)
		m.addString(name, rt.SiteBytes(m.position(line), "", "", 0, 0))
		m.byName[name].header += ", align 8"
		sites++
		return "ptr @" + name
	}
	for _, s := range m.symbols {
		freed := map[string]bool{}
		for _, line := range s.body {
			if free := freePattern.FindStringSubmatch(line); free != nil {
				freed[free[1]] = true
			}
		}
		var allocas []string
		rooms := map[string]string{}
		begin := func(owner string, bytes int) (room, start string) {
			if rooms[owner] == "" {
				rooms[owner] = "%room." + owner[1:]
				allocas = append(allocas, fmt.Sprintf("  %s = alloca [%d x i8], align 16", rooms[owner], bytes))
			}
			return fmt.Sprintf("ptr %s, i64 %d", rooms[owner], bytes), "  call void @llvm.lifetime.start.p0(ptr " + rooms[owner] + ")\n"
		}
		for i, line := range s.body {
			if call := mallocPattern.FindStringSubmatch(line); call != nil && freed[call[1]] {
				bytes, err := strconv.Atoi(call[2])
				if err != nil {
					bytes = spareBytes
				} else if bytes > largestTemporary {
					bytes = 1
				}
				room, start := begin(call[1], bytes)
				s.body[i] = fmt.Sprintf("%s  %s = call ptr @accord_dev_temporary(%s, %s, i64 %s)%s", start, call[1], site(line), room, call[2], call[3])
			} else if call := copyInPattern.FindStringSubmatch(line); call != nil {
				room, start := begin(call[1], spareBytes)
				s.body[i] = fmt.Sprintf("%s  call void @accord_dev_copy_in(%s, %s, ptr %s, %s)%s", start, site(line), room, call[1], call[2], call[3])
			}
		}
		end := func(owner string) string { return "\n  call void @llvm.lifetime.end.p0(ptr " + rooms[owner] + ")" }
		for i, line := range s.body {
			if call := freePattern.FindStringSubmatch(line); call != nil && rooms[call[1]] != "" {
				s.body[i] = fmt.Sprintf("  call void @accord_dev_release(ptr %s, ptr %s)%s", rooms[call[1]], call[1], call[2]) + end(call[1])
			} else if call := copyOutPattern.FindStringSubmatch(line); call != nil && rooms[call[2]] != "" {
				s.body[i] = fmt.Sprintf("  call void @accord_dev_copy_out(ptr %s, ptr %s, %s)%s", rooms[call[2]], call[2], call[1], call[3]) + end(call[2])
			}
		}
		if allocas != nil {
			first := slices.IndexFunc(s.body, func(line string) bool { return strings.HasPrefix(line, "  ") })
			s.body = slices.Insert(s.body, first, allocas...)
		}
	}
	for _, declaration := range []string{"ptr @accord_dev_temporary(ptr, ptr, i64, i64)", "void @accord_dev_release(ptr, ptr)",
		"void @accord_dev_copy_in(ptr, ptr, i64, ptr, ptr)", "void @accord_dev_copy_out(ptr, ptr, ptr)",
		"void @llvm.lifetime.start.p0(ptr)", "void @llvm.lifetime.end.p0(ptr)"} {
		if m.byName[referencesIn(declaration)[0]] == nil {
			m.add("declare " + declaration)
		}
	}
	m.keepReachable(m.definitions())
}

// definitions names all that the module defines. Declarations that they no longer use would pull in the library's code.
func (m *module) definitions() []string {
	var names []string
	for _, s := range m.symbols {
		if s.defined {
			names = append(names, s.name)
		}
	}
	return names
}
