package plan

// This file finds the strongly connected components of a graph, with Tarjan's algorithm.
//
// A depth-first search pushes each node on a stack, and works out the lowest position on that stack that the node can
// reach. A node that reaches nothing below itself is the first of a component, which consists of it and everything
// above it. A component is complete only after all those that it depends on, so they come out in dependency order.

import "slices"

// DependencyOrder puts nodes in dependency order: each group comes after all that it needs. The nodes of a cycle form
// one group, in the order that they have in nodes. Any other node is a group by itself.
func DependencyOrder[N comparable](nodes []N, needs func(N) []N) [][]N {
	search := componentSearch[N]{
		nodes:    nodes,
		needs:    needs,
		position: map[N]int{},
		grouped:  map[N]bool{},
	}
	for _, node := range nodes {
		search.visit(node)
	}
	return search.groups
}

type componentSearch[N comparable] struct {
	nodes    []N
	needs    func(N) []N
	stack    []N        // the nodes that have been visited and are in no group yet
	position map[N]int  // where each visited node was put on the stack
	grouped  map[N]bool // the nodes that are in groups
	groups   [][]N
}

// visit returns the lowest position on the stack that can be reached from node.
func (s *componentSearch[N]) visit(node N) int {
	if s.grouped[node] {
		return len(s.stack) // above every node on the stack, so it lowers nothing
	}
	if position, onStack := s.position[node]; onStack {
		return position
	}
	own := len(s.stack)
	s.position[node] = own
	s.stack = append(s.stack, node)
	lowest := own
	for _, next := range s.needs(node) {
		lowest = min(lowest, s.visit(next))
	}
	if lowest == own {
		s.popGroup(own)
	}
	return lowest
}

// popGroup takes the nodes from position start upwards off the stack, and makes a group of them.
func (s *componentSearch[N]) popGroup(start int) {
	group := slices.Clone(s.stack[start:])
	s.stack = s.stack[:start]
	slices.SortFunc(group, func(a, b N) int {
		return slices.Index(s.nodes, a) - slices.Index(s.nodes, b)
	})
	for _, member := range group {
		s.grouped[member] = true
	}
	s.groups = append(s.groups, group)
}
