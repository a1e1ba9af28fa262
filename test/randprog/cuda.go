package randprog

import (
	"fmt"
	"slices"
	"strconv"
)

// cuda generates a kernel as phases with a barrier after each. In a phase a thread writes its own
// slot of one shared array and reads any slot of the other. The serial text runs each phase as a
// loop over the block's threads.
type cuda struct {
	*generator
	threads int
}

func (g *generator) cudaProgram() {
	g.CUDA = true
	g.globals.line("use cudafor").on(offloaded)
	g.globals.line("implicit none")
	g.globals.line("integer :: table(0:3)")
	g.globals.line("attributes(%s) :: table", pick(g, "constant", "device")).on(offloaded)
	if g.chance(40) {
		g.function(pick(g, "attributes(device) ", "attributes(host,device) "), "")
	}
	block := pick(g, [3]int{1, 1, 1}, [3]int{7, 1, 1}, [3]int{32, 1, 1}, [3]int{64, 1, 1}, [3]int{100, 1, 1}, [3]int{16, 4, 1}, [3]int{5, 3, 2}, [3]int{8, 4, 4})
	grid := [2]int{g.between(1, 4), pick(g, 1, 1, 2)}
	c := &cuda{g, block[0] * block[1] * block[2]}
	n := max(1, c.threads*grid[0]*grid[1]-g.IntN(c.threads))
	sharedBytes := c.kernel(grid[0] * grid[1])

	g.declarations.line("integer :: i, host(%d), bins(8)", n)
	g.declarations.line("integer, allocatable :: input(:), output(:), histogram(:)")
	g.declarations.line("attributes(%s) :: input, output, histogram", pick(g, "device", "device", "managed")).on(offloaded)
	g.body.line("allocate (input(%d), output(%[1]d), histogram(8))", n)
	host := &array{name: "host", kind: integer}
	g.fill(g.body, host)
	g.body.line("input = host; output = 1; histogram = 0; table = [3, 1, 4, %d]", g.IntN(99))
	launch := g.body.group()
	arguments := fmt.Sprintf("(input, output, histogram, %d, %s)", n, g.number(g.IntN(4)))
	launch.line("call kernel<<<dim3(%d, %d, 1), dim3(%d, %d, %d), %d>>>%s", grid[0], grid[1], block[0], block[1], block[2], sharedBytes, arguments).on(offloaded)
	launch.line("if (cudaDeviceSynchronize() /= 0) error stop 'the kernel failed'").on(offloaded)
	launch.line("call kernel%s", arguments).on(serial)
	if g.chance(50) {
		c.kernelLoop(g.body.group(), n)
	}
	g.body.line("host = output; bins = histogram")
	g.reportArray(g.body, host)
	g.reportArray(g.body, &array{name: "bins", kind: integer})
}

var threadSources = []source{
	constant("t" + perThread), constant("u" + perThread), constant("tid"), constant("bid"), constant("table(iand(tid, 3))"),
	constant("input(1 + modulo(tid * 5 + bid, n))"),
}

// kernel adds the kernel, and returns the bytes of dynamic shared memory that it needs.
func (c *cuda) kernel(blocks int) (sharedBytes int) {
	g := c.generator
	const heading = "subroutine kernel(input, output, histogram, n, rounds)"
	g.procedures.line("attributes(global) " + heading).on(offloaded)
	g.procedures.line(heading).on(serial)
	k := g.procedures.line("").until("end subroutine")
	k.line("integer, value :: n, rounds")
	k.line("integer :: input(%s), output(%s), histogram(8)", pick(g, "n", "*", ":"), pick(g, "n", "*", ":"))
	k.line("integer :: tid, bid, k, round1, round2, votes")
	k.line("integer :: t(%d), u(%[1]d), s1(%[1]d), s2(%[1]d)", c.threads).on(serial)
	device := k.line("").on(offloaded)
	device.line("integer :: t, u")
	second := strconv.Itoa(c.threads)
	if g.chance(40) {
		second, sharedBytes = pick(g, "*", "blockDim%x * blockDim%y * blockDim%z"), 4*c.threads
	}
	device.line("integer, shared :: s1(%d), s2(%s)", c.threads, second)
	device.line("tid = threadIdx%%x + blockDim%%x * (threadIdx%%y - 1 + blockDim%%y * (threadIdx%%z - 1))")
	device.line("bid = blockIdx%%x + gridDim%%x * (blockIdx%%y - 1)")
	k.line("do bid = 1, %d", blocks).on(serial)

	c.phase(k).line("t@ = tid; u@ = bid; s1(tid) = iand(7 * tid, 1023); s2(tid) = bid")
	c.steps(k, 1)
	last := c.phase(k).line("if (tid + %d * (bid - 1) <= n) then", c.threads).until("end if")
	last.line("output(tid + %d * (bid - 1)) = iand(t@ + 3 * u@ + 5 * s1(tid) + 7 * s2(%[1]d + 1 - tid), 1023)", c.threads)
	k.line("end do").on(serial)
	return sharedBytes
}

// phase returns the place for statements that all threads run before the next barrier.
func (c *cuda) phase(into *node) *node {
	into.line("do tid = 1, %d", c.threads).on(serial)
	statements := into.line("")
	into.line("end do").on(serial)
	into.line("call syncthreads()").on(offloaded)
	return statements
}

// steps adds phases, some under loops and conditions on which a block's threads agree.
func (c *cuda) steps(into *node, depth int) {
	g := c.generator
	for range g.between(1, 4-depth) {
		step := into.group()
		switch choice := g.IntN(10); {
		case choice == 0 && depth < 3:
			c.steps(step.line("if (%s) then", g.condition([]source{constant("bid"), constant("rounds")})).until("end if"), depth+1)
		case choice <= 2 && depth < 3:
			loop := step.line("do round%d = 1, %s", depth, pick(g, "rounds", "2", "modulo(bid, 3)")).until("end do")
			c.steps(loop, depth+1)
			if g.chance(30) {
				loop.extra("if (round%d == bid) %s", depth, pick(g, "exit", "cycle"))
				c.exchange(loop.group())
			}
		case choice == 3:
			step.line("votes = 64")
			tree := step.line("do while (votes > 0)").until("end do")
			c.phase(tree).line("if (tid <= votes .and. tid + votes <= %d) s1(tid) = iand(s1(tid) + s1(tid + votes), 1023)", c.threads)
			tree.line("votes = votes / 2")
		case choice == 4:
			step.line("votes = syncthreads_count(iand(t, 1))").on(offloaded)
			step.line("votes = sum(iand(t, 1))").on(serial)
			c.phase(step).line("u@ = iand(u@ + votes, 1023)")
		case choice == 5 && c.threads%32 == 0:
			lanes := g.between(1, 31)
			step.line("u = __shfl_xor(t, %d)", lanes).on(offloaded)
			c.phase(step).line("u(tid) = t(1 + ieor(tid - 1, %d))", lanes).on(serial)
		default:
			c.exchange(step)
		}
	}
}

// exchange adds a phase that reads one shared array and writes the other.
func (c *cuda) exchange(into *node) {
	g := c.generator
	from := g.between(1, 2)
	sources := append(slices.Clip(threadSources), func() string {
		return fmt.Sprintf("s%d(1 + modulo(%s + %d, %d))", from, pick(g, "tid", "3 * tid", "t@"), g.IntN(9), c.threads)
	})
	sources = append(sources, sources[len(sources)-1])
	statements := c.phase(into)
	statements.extra("t@ = %s", g.value(sources))
	if g.chance(60) {
		g.sequential(statements, "u@", "k", sources)
	}
	if g.chance(25) {
		atomic := statements.group()
		atomic.line("k = atomicAdd(histogram(1 + iand(t, 7)), iand(u, 3))").on(offloaded)
		atomic.line("histogram(1 + iand(t@, 7)) = histogram(1 + iand(t@, 7)) + iand(u@, 3)").on(serial)
	}
	statements.extra("s%d(%s) = %s", 3-from, pick(g, "tid", fmt.Sprintf("%d - tid", c.threads+1)), g.value(sources))
}

// kernelLoop adds a CUF kernel with an implicit reduction.
func (c *cuda) kernelLoop(into *node, n int) {
	g := c.generator
	r, start := g.newReduction("+", "max", "min")
	t, index := g.variable("integer", "t"), g.variable("integer", "k")
	into.line("%s", start)
	into.line("!$cuf kernel do <<< %s, %s >>>", pick(g, "*", "*", "3"), pick(g, "*", "32", "128"))
	loop := into.line("do i = %s", pick(g, "1, "+g.number(n), g.number(n)+", 1, -2")).until("end do")
	sources := []source{constant("i"), constant("output(i)"), constant(fmt.Sprintf("input(%d - i)", n+1))}
	loop.line("%s = %s", t, g.value(sources))
	g.sequential(loop, t, index, append(sources, constant(t)))
	loop.extra("output(i) = %s", t)
	loop.extra("%s", r.update(t))
	g.report(into, r.name, r.integer())
}
