package depend

import (
	"slices"

	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
)

// IsWorkArray reports whether the loop writes some part of v that does not depend on the iteration.
func (b *Body) IsWorkArray(v fir.Variable) bool {
	return slices.ContainsFunc(b.named[v], func(r reference) bool {
		if !r.Write || r.Assumed || r.pointer != nil {
			return false
		}
		for _, step := range r.steps {
			for _, subscript := range step.subscripts {
				if !subscript.whole && slices.ContainsFunc(subscript.at.atoms(), func(a atom) bool {
					return slices.Contains(b.indices, a) || b.of(a).varies && b.of(a).step == nil
				}) {
					return false
				}
			}
		}
		return true
	})
}

// SetsBeforeReading reports whether each iteration has set all that it reads by the name of v.
func (b *Body) SetsBeforeReading(v fir.Variable) bool {
	var earlier []reference
	for _, r := range b.named[v] {
		if r.Read && !b.covered(r, earlier, v) {
			return false
		}
		if r.Sets && !r.Read && r.exact {
			earlier = append(earlier, r)
		}
	}
	return true
}

func (b *Body) covered(read reference, writes []reference, v fir.Variable) bool {
	elements := map[string]bool{} // those that are set one by one
	for _, write := range slices.Backward(writes) {
		loops, ok := loopsBetween(write.Op, read.Op)
		if !ok {
			continue
		}
		if b.covers(write, read, loops, v) {
			return true
		}
		if len(loops) == 0 && len(write.steps) == 1 && len(write.steps[0].subscripts) > 0 {
			key := ""
			for _, subscript := range write.steps[0].subscripts {
				if _, known := subscript.at.constant(); !known {
					key = ""
					break
				}
				key += subscript.at.key()
			}
			elements[key] = true
		}
	}
	delete(elements, "")
	return len(elements) > 0 && int64(len(elements))*fir.Bytes(fir.Element(v.Type)) == fir.Bytes(fir.Data(v.Type))
}

// loopsBetween reports whether write runs to its end before read whenever read runs, and lists the loops
// around it that do not hold read.
func loopsBetween(write, read *mlir.Op) (loops []*mlir.Op, ok bool) {
	for op := write; ; op = op.Parent() {
		if later := read.AncestorIn(op.Block); later != nil {
			return loops, later != op
		}
		if !op.Parent().Is(acc.LoopOp, fir.DoLoopOp) {
			return nil, false
		}
		loops = append(loops, op.Parent())
	}
}

// covers reports whether write, over all turns of the loops, sets all that read reads.
func (b *Body) covers(write, read reference, loops []*mlir.Op, v fir.Variable) bool {
	if len(write.steps) > len(read.steps) {
		return false
	}
	p := b.prover(read)
	inLoops := func(a atom) bool {
		return b.of(a).step != nil && (b.of(a).loop == nil || slices.Contains(loops, b.of(a).loop))
	}
	fixed := func(x poly) bool {
		return !slices.ContainsFunc(x.atoms(), func(a atom) bool { return inLoops(a) || b.of(a).varies && b.of(a).step == nil && len(loops) > 0 })
	}
	var used []atom
	for i, step := range write.steps {
		if step.component != read.steps[i].component {
			return false
		}
		for k, subscript := range step.subscripts {
			if subscript.whole {
				continue
			}
			least, most := subscript.at, subscript.at
			if at := slices.IndexFunc(subscript.at.atoms(), inLoops); at >= 0 {
				index := subscript.at.atoms()[at]
				q := b.of(index)
				factor, rest, _ := subscript.at.linear(index)
				if n, _ := q.step.constant(); factor.key() != constant(1).key() || n*n != 1 || q.least == nil || slices.Contains(used, index) {
					return false
				}
				least, most, used = rest.plus(q.least), rest.plus(q.most), append(used, index)
			}
			within := func(lowest, highest poly) bool {
				return p.atLeastZero(lowest.minus(least)) && p.atLeastZero(most.minus(highest))
			}
			// Any subscript lies within the declared bounds.
			all := i == 0 && v.Shape() != nil && v.Shape().DefinedBy(fir.ShapeOp) && within(constant(1), b.count(b.value(v.Shape().Def.Operands[k])))
			if at := read.steps[i].subscripts[k].at; !fixed(least) || !fixed(most) || !all && !within(at, at) {
				return false
			}
		}
	}
	// A loop that gives no subscript may be empty.
	for _, loop := range loops {
		if len(loop.Body().Args) == 0 {
			return false
		}
		for _, arg := range loop.Body().Args {
			if !slices.Contains(used, b.value(arg).atoms()[0]) {
				return false
			}
		}
	}
	return true
}
