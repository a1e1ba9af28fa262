package randprog

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"accord/internal/toolchain"
	"accord/test/harness"
)

// testPrograms is how many seeds `make test` tries.
const testPrograms = 40

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed")
	programs  = flag.Uint64("programs", testPrograms, "how many seeds to try")
	devices   = flag.String("devices", "multicore,check,gpu", "where to run them")
	levels    = flag.String("levels", "", "build every batch at each of these, such as -O0,-O3; by default batches take turns")
	accord    = flag.String("accord", "", "the compiler to test, if not this tree's")
	shrink    = flag.Bool("shrink", true, "shrink each program that fails")
	keep      = flag.String("keep", "", "write each failing program to a folder in this one")
	write     = flag.String("write", "", "write each program to a folder in this one, and run nothing")
	long      = flag.Bool("long", false, "also run loops of more than 2^31 iterations")
)

// batchSize is how many programs share one build, whose fixed cost is that of several.
const batchSize = 100

// target is one way to build and run a program.
type target struct{ device, level string }

func targets(turn uint64) (list []target) {
	for device := range strings.SplitSeq(*devices, ",") {
		for level := range strings.SplitSeq(cmp.Or(*levels, []string{"-O3", "-O0"}[turn%2]), ",") {
			list = append(list, target{device, level})
		}
	}
	return list
}

func TestRandom(t *testing.T) {
	end := *firstSeed + *programs
	if *write != "" {
		for seed := *firstSeed; seed < end; seed++ {
			save(t, filepath.Join(*write, fmt.Sprint(seed)), Sources([]*Program{Generate(seed)}, false))
		}
		return
	}
	var lock sync.Mutex
	var tried int
	var failed []uint64
	t.Cleanup(func() {
		slices.Sort(failed)
		fmt.Printf("%d of %d programs fail on %s %v\n", len(failed), tried, *devices, failed)
	})
	size := min(batchSize, (*programs+1)/2) // a short run too has both levels
	for first, turn := *firstSeed, *firstSeed; first < end; first, turn = first+size, turn+1 {
		last := min(first+size, end) - 1
		t.Run(fmt.Sprintf("%d-%d", first, last), func(t *testing.T) {
			t.Parallel()
			batches := map[bool][]*Program{} // OpenACC is built without -cuda, as its users build it
			for seed := first; seed <= last; seed++ {
				p := Generate(seed)
				batches[p.CUDA] = append(batches[p.CUDA], p)
			}
			for _, batch := range batches {
				seeds := check(t, batch, targets(turn))
				lock.Lock()
				tried, failed = tried+len(batch), append(failed, seeds...)
				lock.Unlock()
			}
		})
	}
}

func TestLongLoops(t *testing.T) {
	if !*long {
		t.Skip("needs -long")
	}
	check(t, []*Program{GenerateLong(*firstSeed), GenerateLong(*firstSeed + 1)}, []target{{"multicore", "-O3"}})
}

func listing(p *Program) string {
	var out strings.Builder
	for _, file := range Sources([]*Program{p}, false) {
		fmt.Fprintf(&out, "! %s\n%s", file.Name, file.Text)
	}
	return out.String()
}

func TestShrinkKeepsOnlyWhatFails(t *testing.T) {
	batch := []*Program{Generate(1), Generate(14)}
	before := listing(batch[0])
	lacksDirective := func(p *Program) bool { return !strings.Contains(listing(p), "!$acc") }
	Shrink(batch, func(trying []*Program) []*Program { return slices.DeleteFunc(slices.Clone(trying), lacksDirective) })
	for _, p := range batch {
		if strings.Contains(listing(p), "call show") || lacksDirective(p) {
			t.Errorf("shrank to:\n%s", listing(p))
		}
	}
	if listing(Generate(1)) != before {
		t.Error("a seed gave two programs")
	}
}

// fault is how a program fails.
type fault struct{ kind, detail string }

const buildFails = "the build fails"

// check reports each program of the batch that fails, once, on the first target where it does. It returns their seeds.
func check(t *testing.T, batch []*Program, targets []target) (seeds []uint64) {
	want, invalid := oracle(t, batch)
	for p, f := range invalid {
		t.Errorf("seed %d is no valid program: %s\n%s", p.Seed, f.detail, listing(p))
		seeds = append(seeds, p.Seed)
	}
	batch = without(batch, invalid)
	for _, on := range targets {
		found := faults(t, batch, want, on)
		failing := slices.DeleteFunc(slices.Clone(batch), func(p *Program) bool { return found[p].kind == "" })
		batch = without(batch, found)
		if *shrink {
			Shrink(failing, func(trying []*Program) []*Program { return failAlike(t, trying, found, on) })
		}
		for _, p := range failing {
			seeds = append(seeds, p.Seed)
			report(t, p, found[p], on)
		}
	}
	return seeds
}

func without(batch []*Program, found map[*Program]fault) []*Program {
	return slices.DeleteFunc(slices.Clone(batch), func(p *Program) bool { return found[p].kind != "" })
}

func report(t *testing.T, p *Program, f fault, on target) {
	command := fmt.Sprintf("go test ./test/randprog -run Random -seed %d -programs 1 -devices %s -levels=%s", p.Seed, on.device, on.level)
	if *accord != "" {
		command += " -accord " + *accord
	}
	text := fmt.Sprintf("seed %d fails on %s at %s: %s\n%s\nto repeat: %s\n", p.Seed, on.device, on.level, f.kind, strings.TrimSpace(f.detail), command)
	if *keep != "" {
		save(t, filepath.Join(*keep, fmt.Sprint(p.Seed)), append(Sources([]*Program{p}, false), File{"fault.txt", text}))
	} else if *shrink {
		text += listing(p)
	}
	t.Error(text)
}

// failAlike returns the programs that still fail as they did, and brings their faults up to date.
func failAlike(t *testing.T, trying []*Program, found map[*Program]fault, on target) (still []*Program) {
	again := map[*Program]fault{}
	var runnable []*Program
	for _, p := range trying {
		if found[p].kind != buildFails {
			runnable = append(runnable, p)
		} else {
			maps.Copy(again, build(t, []*Program{p}, false, compiler(t, on), func(string, []*Program) map[*Program]fault { return nil }))
		}
	}
	want, invalid := oracle(t, runnable)
	maps.Copy(again, faults(t, without(runnable, invalid), want, on))
	for _, p := range trying {
		if again[p].kind == found[p].kind {
			found[p], still = again[p], append(still, p)
		}
	}
	return still
}

func save(t *testing.T, dir string, files []File) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, file.Name), []byte(file.Text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func compiler(t *testing.T, on target) []string {
	path := *accord
	if path == "" {
		path = harness.Accord(t)
	}
	return []string{path, "-acc=" + on.device, on.level}
}

// build compiles the batch into ./random, and has run judge it. If that cannot be built, it finds the
// programs that are to blame, by the lines of the errors or else by halves, and goes on with the rest.
func build(t *testing.T, batch []*Program, isSerial bool, command []string, run func(dir string, batch []*Program) map[*Program]fault) map[*Program]fault {
	found := map[*Program]fault{}
	if len(batch) == 0 {
		return found
	}
	dir, files := t.TempDir(), Sources(batch, isSerial)
	defer os.RemoveAll(dir)
	save(t, dir, files)
	built := harness.Run(dir, nil, command[0], slices.Concat(command[1:], []string{"-w", files[0].Name, files[1].Name, "-o", "random"})...)
	if built.Status == 0 {
		maps.Copy(found, run(dir, batch))
		return found
	}
	found = blame(batch, files, built.Output)
	size := len(batch)
	if len(found) == 0 {
		size = (size + 1) / 2
	}
	if len(batch) > 1 {
		for part := range slices.Chunk(without(batch, found), size) {
			maps.Copy(found, build(t, part, isSerial, command, run))
		}
	}
	if len(found) == 0 {
		found[batch[0]] = fault{buildFails, built.Output}
	}
	return found
}

var (
	errorLine   = regexp.MustCompile(`(?m)^(?:.*error.*?(\w+\.(?:f90|cuf))"?:(\d+):.*|.*?(\w+\.(?:f90|cuf)):(\d+):.*error: .*)$`)
	moduleStart = regexp.MustCompile(`^(?:module [lm](\d+)|program random)$`)
)

// blame finds the programs on whose lines the compiler reports errors.
func blame(batch []*Program, files []File, said string) map[*Program]fault {
	owners := map[string]*Program{}
	for _, file := range files {
		at := -1
		for n, line := range strings.Split(file.Text, "\n") {
			if match := moduleStart.FindStringSubmatch(line); match != nil {
				at = slices.IndexFunc(batch, func(p *Program) bool { return strconv.FormatUint(p.Seed, 10) == match[1] })
			}
			if at >= 0 {
				owners[fmt.Sprint(file.Name, ":", n+1)] = batch[at]
			}
		}
	}
	found := map[*Program]fault{}
	for _, match := range slices.Backward(errorLine.FindAllStringSubmatch(said, -1)) {
		if p := owners[match[1]+match[3]+":"+match[2]+match[4]]; p != nil {
			found[p] = fault{buildFails, match[0]}
		}
	}
	return found
}

// execute runs the whole batch, and then by itself each program whose lines are wrong, or every one
// if the run went astray. A program that hangs is ended.
func execute(dir string, env []string, batch []*Program, isRight func(*Program, string) bool) map[*Program]fault {
	together := harness.Run(dir, env, "timeout", "60", "./random")
	printed, stray := map[string]string{}, false
	for line := range strings.Lines(together.Output) {
		seed, _, _ := strings.Cut(line, " ")
		printed[seed] += line
		stray = stray || strings.Trim(seed, "0123456789") != ""
	}
	found := map[*Program]fault{}
	clean := together.Status == 0 && !stray
	for _, p := range batch {
		if clean && isRight(p, printed[fmt.Sprint(p.Seed)]) {
			continue
		}
		if ran := harness.Run(dir, env, "timeout", "20", "./random", fmt.Sprint(p.Seed)); ran.Status != 0 {
			found[p] = fault{fmt.Sprint("status ", ran.Status), ran.Output}
		} else if !isRight(p, ran.Output) {
			found[p] = fault{"wrong output", ran.Output}
		} else if clean {
			found[p] = fault{"wrong output, but not when run alone", printed[fmt.Sprint(p.Seed)]}
		}
	}
	if !clean && len(found) == 0 {
		found[batch[0]] = fault{fmt.Sprint("its batch fails, but no program alone; status ", together.Status), together.Output[max(0, len(together.Output)-2000):]}
	}
	return found
}

// oracle returns what each program prints when it runs serially, and those that flang cannot build or run.
func oracle(t *testing.T, batch []*Program) (map[*Program]string, map[*Program]fault) {
	tc, err := toolchain.Find()
	if err != nil {
		t.Fatal(err)
	}
	want := map[*Program]string{}
	return want, build(t, batch, true, tc.Command(t.Context(), "flang").Args, func(dir string, batch []*Program) map[*Program]fault {
		return execute(dir, nil, batch, func(p *Program, output string) bool {
			want[p] = output
			return true
		})
	})
}

// faults says what is wrong with each program that does not print exactly what is wanted. So a
// report of -acc=check is a fault too.
func faults(t *testing.T, batch []*Program, want map[*Program]string, on target) map[*Program]fault {
	// Random programs do make copies that they do not need.
	env := []string{"ACC_NUM_CORES=3", "ACCORD_CHECK=no-redundant-transfer"}
	if on.device == "gpu" {
		env = harness.GPUEnv(t)
	}
	return build(t, batch, false, compiler(t, on), func(dir string, batch []*Program) map[*Program]fault {
		found := execute(dir, env, batch, func(p *Program, output string) bool { return output == want[p] })
		for p, f := range found {
			found[p] = fault{f.kind, f.detail + "want:\n" + want[p]}
		}
		return found
	})
}
