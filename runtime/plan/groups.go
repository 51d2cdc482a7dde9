package plan

import "slices"

// Groups returns nodes so that each comes after what it needs, with those of a
// cycle together, in their own order. It is Tarjan's algorithm.
func Groups[N comparable](nodes []N, needs func(N) []N) (groups [][]N) {
	depth, done := map[N]int{}, map[N]bool{}
	var stack []N
	var visit func(N) int
	visit = func(n N) (lowest int) {
		if done[n] {
			return len(stack)
		} else if at, open := depth[n]; open {
			return at
		}
		own := len(stack)
		lowest, depth[n], stack = own, own, append(stack, n)
		for _, next := range needs(n) {
			lowest = min(lowest, visit(next))
		}
		if lowest == own {
			group := slices.SortedFunc(slices.Values(stack[own:]), func(a, b N) int { return slices.Index(nodes, a) - slices.Index(nodes, b) })
			for _, member := range group {
				done[member] = true
			}
			groups, stack = append(groups, group), stack[:own]
		}
		return lowest
	}
	for _, n := range nodes {
		visit(n)
	}
	return groups
}
