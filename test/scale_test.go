package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"accord/test/harness"
)

// kernelSource is a procedure with one kernel, which adds n to each element.
func kernelSource(n int) string {
	return fmt.Sprintf(`subroutine add%d(a, m)
  real :: a(m)
  !$acc parallel loop copy(a)
  do i = 1, m
    a(i) = a(i) + %[1]d
  end do
end
`, n)
}

// callerSource is a program that calls the first n such procedures, and checks their sum.
func callerSource(n int) string {
	text := "real :: a(4) = 0\n"
	for i := 1; i <= n; i++ {
		text += fmt.Sprintf("call add%d(a, 4)\n", i)
	}
	return text + fmt.Sprintf("if (any(a /= %d)) error stop\nend\n", n*(n+1)/2)
}

func write(b *testing.B, dir, name, text string) string {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		b.Fatal(err)
	}
	return name
}

// measure reports what a command and its children cost for each of n items, and then runs the program it made.
// The figures stay level as n grows if the cost is linear.
func measure(b *testing.B, dir string, n int, args ...string) {
	accord := harness.Accord(b)
	var cpu time.Duration
	var kilobytes int64
	for b.Loop() {
		cmd := exec.Command(accord, args...)
		cmd.Dir = dir
		if said, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, said)
		}
		cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		kilobytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	}
	b.ReportMetric(cpu.Seconds()*1000/float64(n), "cpu-ms/item")
	b.ReportMetric(float64(kilobytes>>10), "peak-MB")
	harness.Must(b, dir, nil, "./a.out")
}

// warm fills the cache, which is no part of what is measured.
func warm(b *testing.B) {
	dir := b.TempDir()
	harness.Must(b, dir, nil, harness.Accord(b), "-acc", write(b, dir, "warm.f90", kernelSource(1)+callerSource(1)))
}

func BenchmarkKernelsInAFile(b *testing.B) {
	warm(b)
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var text strings.Builder
			for i := 1; i <= n; i++ {
				text.WriteString(kernelSource(i))
			}
			dir := b.TempDir()
			measure(b, dir, n, "-acc", write(b, dir, "all.f90", text.String()+callerSource(n)))
		})
	}
}

func BenchmarkFilesInALink(b *testing.B) {
	warm(b)
	dir := b.TempDir()
	var objects []string
	for _, n := range []int{50, 500} {
		compile := []string{"-acc", "-c", write(b, dir, "main.f90", callerSource(n))}
		for i := len(objects) + 1; i <= n; i++ {
			compile = append(compile, write(b, dir, fmt.Sprint("add", i, ".f90"), kernelSource(i)))
			objects = append(objects, fmt.Sprint("add", i, ".o"))
		}
		cmd := exec.Command(harness.Accord(b), compile...)
		cmd.Dir = dir
		if said, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, said)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) { measure(b, dir, n, append([]string{"-acc", "main.o"}, objects...)...) })
	}
}

// BenchmarkLargeRegions compiles one procedure of n statements, in each of the shapes that a pass could take quadratic time on.
func BenchmarkLargeRegions(b *testing.B) {
	warm(b)
	const loop, reduction = "do i = 1, m\nt = b(i, %[1]d)*2\na(i, %[1]d) = t\nend do\n", "s%[1]d = s%[1]d + b(i, %[1]d)\n"
	for _, shape := range []struct {
		name  string
		lines int // of one item
		body  func(each func(format string) string) string
	}{
		{"statements", 1, func(each func(string) string) string {
			return "!$acc kernels\ndo i = 1, m\n" + each("a(i, %[1]d) = b(i, %[1]d)*2 + a(i, %[1]d + 1)\n") + "end do\n!$acc end kernels\n"
		}},
		{"loops", 4, func(each func(string) string) string { return "!$acc kernels\n" + each(loop) + "!$acc end kernels\n" }},
		{"regions", 4, func(each func(string) string) string { return each("!$acc parallel loop\n" + loop) }},
		{"reductions", 4, func(each func(string) string) string {
			return each("s%d = 0\n") + "!$acc kernels\ndo i = 1, m\n" + each(reduction) + "end do\n!$acc end kernels\n" + each("a(1, %[1]d) = s%[1]d\n")
		}},
	} {
		for _, n := range []int{300, 1200} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				body := shape.body(func(format string) string {
					var text strings.Builder
					for i := 1; i <= n/shape.lines; i++ {
						fmt.Fprintf(&text, format, i)
					}
					return text.String()
				})
				dir := b.TempDir()
				source := "subroutine s(a, b, m)\nreal :: a(m, 1201), b(m, 1201)\n" + body + "end\n" +
					"real :: a(2, 1201) = 0, b(2, 1201) = 1\ncall s(a, b, 2)\nif (a(1, 75) /= 2) error stop\nend\n"
				measure(b, dir, n, "-acc", "-O2", write(b, dir, "large.f90", source))
			})
		}
	}
}
