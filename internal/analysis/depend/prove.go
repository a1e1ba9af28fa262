package depend

import "slices"

// prover reasons about the subscripts of two accesses. Both take place, so no loop around them is empty.
type prover struct {
	*symbols
	same  []atom // the indices that are known to be equal in both
	facts []poly // none is negative
}

func (s *symbols) prover(references ...reference) *prover {
	p := &prover{symbols: s}
	for _, r := range references {
		for _, step := range r.steps {
			for _, subscript := range step.subscripts {
				for _, a := range subscript.at.atoms() {
					if q := s.of(a); q.least != nil && !s.varies(q.most.minus(q.least)) {
						p.facts = append(p.facts, q.most.minus(q.least))
					}
				}
			}
		}
	}
	return p
}

// other is x in another iteration.
func (p *prover) other(x poly) poly {
	return x.substitute(func(a atom) poly {
		if p.of(a).varies && !slices.Contains(p.same, a) {
			a |= 1
		}
		return single(a)
	})
}

// like is x in the iteration that a belongs to.
func (p *prover) like(a atom, x poly) poly {
	if a&1 == 1 {
		return p.other(x)
	}
	return x
}

// positive proves x > 0.
func (p *prover) positive(x poly) bool { return p.atLeastZero(x.minus(constant(1))) }

// atLeastZero proves x >= 0 by putting the worst bound for each index, from the inside out.
func (p *prover) atLeastZero(x poly) bool {
	for _, a := range slices.Backward(x.atoms()) {
		q := p.of(a)
		if !q.varies {
			continue
		}
		factor, rest, ok := x.linear(a)
		switch {
		case !ok || q.least == nil:
			return false
		case p.atLeastZero(factor):
			return p.atLeastZero(rest.plus(factor.times(p.like(a, q.least))))
		case p.atLeastZero(factor.negated()):
			return p.atLeastZero(rest.plus(factor.times(p.like(a, q.most))))
		}
		return false
	}
	if p.follows(x) {
		return true
	}
	for m, n := range x {
		if n < 0 || slices.ContainsFunc([]rune(m), func(a rune) bool { return !p.follows(single(atom(a))) }) {
			return false
		}
	}
	return true
}

// follows reports whether x exceeds one of the facts by a constant.
func (p *prover) follows(x poly) bool {
	return slices.ContainsFunc(p.facts, func(fact poly) bool {
		n, known := x.minus(fact).constant()
		return known && n >= 0
	})
}

// differ proves that two subscripts, whose difference is given, are never equal.
func (p *prover) differ(difference poly) bool {
	return difference.substitute(p.strided).neverZero() || p.positive(difference) || p.positive(difference.negated())
}

// strided writes an index as first + step*a, where the atom now counts the steps.
func (p *prover) strided(a atom) poly {
	q := p.of(a)
	if q.step == nil {
		return single(a)
	}
	return p.like(a, q.first).substitute(p.strided).plus(p.like(a, q.step).substitute(p.strided).times(single(a)))
}

// modulus is what x is a multiple of, because it is that times the difference of two values, or nil.
func (p *prover) modulus(x poly) poly {
	for _, a := range x.atoms() {
		if factor, _, ok := x.linear(a); ok && p.of(a).varies && !p.varies(factor) && len(x.minus(factor.times(single(a).minus(single(a^1))))) == 0 {
			return factor
		}
	}
	return nil
}

// pins proves that two subscripts are equal only where the index is. Either a step of the index moves them
// further than all else in them can make up for, or all else moves them further than the index can.
func (p *prover) pins(difference poly, index atom) bool {
	factor, _, ok := difference.linear(index)
	if !ok || len(factor) == 0 || p.varies(factor) {
		return false
	}
	rest := difference.minus(factor.times(single(index).minus(single(index | 1))))
	if len(rest) == 0 && (p.nonzero[factor.key()] || factor.neverZero()) {
		return true
	}
	if modulus, apart := p.modulus(rest), difference.minus(rest); modulus != nil && factor.neverZero() &&
		p.positive(modulus.minus(apart)) && p.positive(modulus.plus(apart)) {
		return true
	}
	move := factor
	if _, known := p.of(index).step.constant(); known {
		move = factor.times(p.of(index).step)
	}
	return p.positive(move.minus(rest)) && p.positive(move.plus(rest)) ||
		p.positive(move.negated().minus(rest)) && p.positive(move.negated().plus(rest))
}
