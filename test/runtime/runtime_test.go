// Package runtime_test tests the C runtime without the compiler, on a device that defers all its work.
package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"accord/internal/toolchain"
	"accord/test/harness"

	"github.com/google/go-cmp/cmp"
)

const (
	plain  = "-O2"
	memory = "-fsanitize=address,undefined"
	races  = "-fsanitize=thread"
)

// The test programs leak their sites, as compiled code keeps its own for good.
var sanitizerEnv = []string{"ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=1", "TSAN_OPTIONS=halt_on_error=1"}

// build links a program of testdata with the runtime, both compiled with one more flag.
func build(t testing.TB, program, flag string) string {
	t.Helper()
	tc, err := toolchain.Find()
	if err != nil {
		t.Fatal(err)
	}
	flags := []string{flag, "-g", "-fPIC", "-D_GNU_SOURCE", "-fno-sanitize-recover=all"}
	archive, err := tc.Archive(context.Background(), toolchain.CBuild{
		Name:    "accord_tested",
		Sources: []string{"runtime/core/*.c", "runtime/multicore/*.c", "runtime/cuda/*.c"},
		Flags:   append(flags, "-Wall", "-Wextra", "-Werror"),
	})
	if err != nil {
		t.Fatal(err)
	}
	output, runtime := filepath.Join(t.TempDir(), program), filepath.Join(harness.Root(), "runtime")
	harness.Must(t, "testdata", nil, tc.Path("clang"), append(flags, "-fopenmp", "-I", runtime, "-I", runtime+"/include",
		program+".c", "rig.c", archive, "-o", output)...)
	return output
}

func TestScenes(t *testing.T) {
	scenes := build(t, "scenes", memory)
	for _, name := range []string{"sections", "attachments", "queues", "devices", "threads", "geometry"} {
		t.Run(name, func(t *testing.T) { harness.Must(t, "", sanitizerEnv, scenes, name) })
	}
	t.Run("messages", func(t *testing.T) { testMessages(t, scenes) })
	t.Run("team", func(t *testing.T) { testTeam(t, scenes) })
	t.Run("watching", func(t *testing.T) { testWatching(t, scenes) })
}

func TestRaces(t *testing.T) {
	scenes := build(t, "scenes", races)
	harness.Must(t, "", sanitizerEnv, scenes, "threads")
	harness.Must(t, t.TempDir(), append(sanitizerEnv, "ACCORD_TRACE=trace.json", "ACCORD_TIME=1"), scenes, "threads")
}

func testMessages(t *testing.T, scenes string) {
	for _, c := range []struct{ scene, env, want string }{
		{"absent", "", "test.f90:7:3: error: 'a(2:3,-1)' is not present on the device [not-present]\n" +
			"test.f90:7:3: note: map it first, with '!$acc enter data copyin(a)' or an enclosing data region"},
		{"partial", "", "test.f90:7:3: error: 'a(0:7,-2:3)' is only partly present on the device, which has " +
			"'a(0:7,-2:0)' (96 of 192 bytes) [partially-present]\ntest.f90:7:3: note: 'a(0:7,-2:0)' was mapped here"},
		{"pinned", "", "was mapped here, and cannot move as the program has its device address"},
		{"too_large", "", "test.f90:7:3: error: out of memory on device 0: 'a' needs 2147483648 bytes"},
		{"unlinked_kernel", "", "test.f90:7:3: error: this kernel was left out of the device link"},
		{"absent", "UNLINKED=1", "test.f90:7:3: error: the device link did not happen"},
		{"absent", "ACC_DEVICE_TYPE=tpu", "ACC_DEVICE_TYPE is 'tpu', but must be nvidia, multicore or host"},
		{"absent", "ACC_DEVICE_NUM=2", "ACC_DEVICE_NUM is 2, but the devices are numbered from 0 to 1"},
		{"absent", "ACCORD_NOTIFY=all", "ACCORD_NOTIFY is 'all', but must be a whole number"},
		{"absent", "ACCORD_TRACE=no/such/folder", "cannot write the trace that ACCORD_TRACE names"},
	} {
		r := harness.Run(t.TempDir(), append(strings.Fields(c.env), sanitizerEnv...), scenes, c.scene)
		if r.Status != 1 || !strings.Contains(r.Output, c.want) {
			t.Errorf("%s %s: exit %d\n%s\nwant exit 1 and\n%s", c.env, c.scene, r.Status, r.Output, c.want)
		}
	}
}

func testTeam(t *testing.T, scenes string) {
	for env, want := range map[string]int{
		"ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=5 OMP_NUM_THREADS=2":        5,
		"ACC_DEVICE_TYPE=MULTICORE OMP_NUM_THREADS=3 MPI_LOCALNRANKS=100000": 3,
		"ACC_DEVICE_TYPE=multicore MPI_LOCALNRANKS=100000":                   1,
		"ACC_DEVICE_TYPE=host ACC_NUM_CORES=5":                               1,
	} {
		got := harness.Must(t, "", append(strings.Fields(env), sanitizerEnv...), scenes, "team")
		if got != fmt.Sprintf("team of %d\n", want) {
			t.Errorf("%s: %s, want %d", env, got, want)
		}
	}
}

func testWatching(t *testing.T, scenes string) {
	const at = "  file=test.f90 function=work line=7 device=0"
	for env, wanted := range map[string][]string{
		"NVCOMPILER_ACC_NOTIFY=1":            {"launch CUDA kernel" + at + " queue=5 num_gangs=10 num_workers=1 vector_length=1"},
		"ACCORD_NOTIFY=2 MPI_LOCALRANKID=2":  {"upload CUDA data" + at + " queue=5 variable=a bytes=40", "download CUDA data" + at},
		"ACCORD_NOTIFY=20 MPI_LOCALRANKID=3": {"Enter data construct", "device=1 variable=a bytes=40", "delete CUDA data"},
		"ACCORD_NOTIFY=8":                    {"function=acc_wait line=0 device=0 queue=5"},
		"NVCOMPILER_ACC_SYNCHRONOUS=1":       {"idle=1"},
		"NVCOMPILER_ACC_TIME=1":              {"idle=0", "test.f90  work\n      7: kernel  count=2  time(us): total=2000 max=1000 avg=1000\n"},
	} {
		got := harness.Must(t, "", append(strings.Fields(env), sanitizerEnv...), scenes, "timeline")
		for _, want := range wanted {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %q in\n%s", env, want, got)
			}
		}
	}

	dir := t.TempDir()
	harness.Must(t, dir, append(sanitizerEnv, "ACCORD_TRACE=trace-%p.json"), scenes, "timeline")
	files, _ := filepath.Glob(filepath.Join(dir, "trace-[0-9]*.json"))
	if len(files) != 1 {
		t.Fatalf("trace files: %v", files)
	}
	var events []struct {
		Ph, Name string
		Tid      int
		Args     struct{ Name string }
	}
	text, _ := os.ReadFile(files[0])
	if err := json.Unmarshal(text, &events); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	tracks := map[int]string{}
	var got []string
	for _, e := range events {
		if e.Ph == "M" {
			tracks[e.Tid] = e.Args.Name
		} else {
			got = append(got, tracks[e.Tid]+": "+e.Name)
		}
	}
	slices.Sort(got)
	want := []string{"host: wait", "lazy 0 queue 5: upload a", "lazy 0 queue 5: work:7",
		`lazy 0: download q"\(1:10)`, `lazy 0: upload q"\(1:10)`, "lazy 0: work:7"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("trace (-want +got):\n%s", diff)
	}
}

// BenchmarkLaunch measures the runtime's own part of a launch with ten present arrays, as the table grows.
func BenchmarkLaunch(b *testing.B) {
	scenes := build(b, "scenes", plain)
	for _, mappings := range []int{10, 1_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(mappings), func(b *testing.B) {
			env := []string{fmt.Sprint("MAPPINGS=", mappings), fmt.Sprint("ROUNDS=", b.N)}
			times := strings.Fields(harness.Must(b, "", env, scenes, "cost"))
			for i, unit := range []string{"ns/op", "ns/scattered-op"} {
				value, err := strconv.ParseFloat(times[i], 64)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(value, unit)
			}
		})
	}
}
