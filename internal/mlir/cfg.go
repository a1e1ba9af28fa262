package mlir

import "slices"

// Successors are the blocks that the last operation may branch to.
func (b *Block) Successors() []*Block {
	if b.Last == nil {
		return nil
	}
	return b.Last.Successors
}

// Reachable lists the blocks that control can reach from start without entering stop, which may be nil.
// The order is reverse postorder: a block comes after all that dominate it.
func Reachable(start, stop *Block) []*Block {
	var order []*Block
	seen := map[*Block]bool{stop: true}
	var visit func(*Block)
	visit = func(block *Block) {
		if seen[block] {
			return
		}
		seen[block] = true
		for _, next := range slices.Backward(block.Successors()) {
			visit(next)
		}
		order = append(order, block)
	}
	visit(start)
	slices.Reverse(order)
	return order
}

// EraseBlocks removes blocks whose values only they use.
func (r *Region) EraseBlocks(dead func(*Block) bool) {
	r.Blocks = slices.DeleteFunc(r.Blocks, func(block *Block) bool {
		if !dead(block) {
			return false
		}
		for op := block.First; op != nil; op = op.Next {
			op.Walk(func(inner *Op) { inner.SetOperands(nil) })
		}
		return true
	})
}

// EraseUnreachable removes the blocks that control cannot reach.
func (r *Region) EraseUnreachable() {
	live := Reachable(r.Blocks[0], nil)
	r.EraseBlocks(func(block *Block) bool { return !slices.Contains(live, block) })
}

// dominatorTree maps each block to those that it dominates immediately. Anything dominates a block that
// cannot be reached, so such a block hangs from the one before it.
func (r *Region) dominatorTree() map[*Block][]*Block {
	if len(r.Blocks) == 1 {
		return nil
	}
	order := Reachable(r.Blocks[0], nil)
	rank := map[*Block]int{}
	for i, block := range order {
		rank[block] = i
	}
	parent := map[*Block]*Block{order[0]: order[0]}
	for changed := true; changed; {
		changed = false
		for _, block := range order {
			for _, next := range block.Successors() {
				common := block
				for other := parent[next]; other != nil && other != common; {
					if rank[other] > rank[common] {
						other = parent[other]
					} else {
						common = parent[common]
					}
				}
				if parent[next] != common {
					parent[next], changed = common, true
				}
			}
		}
	}
	children := map[*Block][]*Block{}
	for i, block := range r.Blocks[1:] {
		if parent[block] == nil {
			parent[block] = r.Blocks[i]
		}
		children[parent[block]] = append(children[parent[block]], block)
	}
	return children
}
