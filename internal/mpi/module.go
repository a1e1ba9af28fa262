package mpi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"accord/internal/toolchain"
)

// generation changes whenever this package would write other modules for the same library.
const generation = "4"

// Modules builds the modules mpi and mpi_f08, and an mpif.h that flang can read. The constants are the library's,
// and the interfaces follow the prototypes in its mpi.h. Only mpi_f08 and MPI_Sizeof need the archive.
func (l *Library) Modules(ctx context.Context, tc *toolchain.Toolchain) (toolchain.Modules, error) {
	headers, _ := filepath.Glob(filepath.Join(l.Include, "mpi*.h"))
	key := []string{generation}
	for _, header := range headers {
		if info, err := os.Stat(header); err == nil {
			key = append(key, fmt.Sprint(filepath.Base(header), info.Size(), info.ModTime().Unix()))
		}
	}
	const archive = "libmpi_modules.a"
	dir, err := tc.Cached(ctx, "mpi", key, func(dir string) error {
		header, err := tc.Output(ctx, "clang", "-E", "-P", "-dD", "-I", l.Include, filepath.Join(l.Include, "mpi.h"))
		if err != nil {
			return err
		}
		mpif, err := l.expand("mpif.h")
		if err != nil {
			return err
		}
		all := procedures(string(header), names(mpif))
		in := func(name string) string { return filepath.Join(dir, name) }
		for name, text := range map[string]string{"mpif.h": mpif, "wrappers.c": wrappers(all),
			"modules.f90": module(all, names(mpif)) + moduleF08(all, handleConstants(string(header), names(mpif)))} {
			if err := os.WriteFile(in(name), []byte(text), 0o666); err != nil {
				return err
			}
		}
		for _, command := range [][]string{
			{"flang", "-c", "-O1", "-fPIC", "-module-dir", dir, in("modules.f90"), "-o", in("modules.o")},
			{"clang", "-c", "-fPIC", "-ffunction-sections", in("wrappers.c"), "-o", in("wrappers.o")},
			{"llvm-ar", "rcs", in(archive), in("modules.o"), in("wrappers.o")},
		} {
			if err := tc.RunIn(ctx, dir, command[0], command[1:]...); err != nil {
				return err
			}
		}
		return errors.Join(os.Remove(in("modules.o")), os.Remove(in("wrappers.o")), os.Remove(in("modules.f90")), os.Remove(in("wrappers.c")))
	})
	return toolchain.Modules{Dir: dir, Archive: filepath.Join(dir, archive)}, err
}

// expand reads a Fortran header with its includes in place and no comments. It leaves out Open MPI's
// mpif-sizeof.h, which needs a 16-byte real that flang lacks.
func (l *Library) expand(name string) (string, error) {
	text, err := os.ReadFile(filepath.Join(l.Include, name))
	include := regexp.MustCompile(`(?i)^\s*include\s*['"](.*)['"]`)
	var whole strings.Builder
	for line := range strings.Lines(string(text)) {
		match := include.FindStringSubmatch(line)
		if match == nil && !strings.HasPrefix(strings.TrimSpace(line), "!") {
			whole.WriteString(line)
		} else if match != nil && match[1] != "mpif-sizeof.h" {
			part, err := l.expand(match[1])
			if err != nil {
				return "", err
			}
			whole.WriteString(part + "\n")
		}
	}
	return whole.String(), err
}

// names is the set of the words in Fortran text, in capitals.
func names(text string) map[string]bool {
	set := map[string]bool{}
	for _, name := range regexp.MustCompile(`\w+`).FindAllString(strings.ToUpper(text), -1) {
		set[name] = true
	}
	return set
}

// sizeof is the one routine that C lacks.
const sizeof = `contains
subroutine MPI_Sizeof(x, size, ierror)
class(*), intent(in) :: x(..)
!dir$ ignore_tkr(dm) x
integer, intent(out) :: size
integer, intent(out), optional :: ierror
size = storage_size(x) / 8
if (present(ierror)) ierror = MPI_SUCCESS
end subroutine
`

// module writes the source of the module mpi, and of the constants that it shares with mpi_f08.
func module(all []procedure, declared map[string]bool) string {
	var text strings.Builder
	text.WriteString("module mpi_header\nimplicit none\ninclude 'mpif.h'\n")
	for _, function := range []string{"MPI_AINT_ADD", "MPI_AINT_DIFF"} {
		if !declared[function] {
			fmt.Fprintf(&text, "integer(mpi_address_kind), external :: %s\n", function)
		}
	}
	text.WriteString(sizeof + "end module\nmodule mpi\nuse mpi_header\nimplicit none\n")
	for _, p := range all {
		if p.regular {
			fmt.Fprintf(&text, "interface\n%send interface\n", p.body(p.name, "integer ierror"))
		} else {
			fmt.Fprintf(&text, "external %s\n", p.name)
		}
	}
	text.WriteString("end module\n")
	return text.String()
}
