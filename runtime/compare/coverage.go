package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/record"
)

// A coverage says of each line of the original whether an input has reached it.
// Where the original is a single file, its own lines have no File.
type coverage map[protocol.Place]bool

func (c coverage) add(place protocol.Place, isReached bool) {
	c[place] = c[place] || isReached
}

// unreached returns the lines that no input has reached, in order.
func (c coverage) unreached() []protocol.Place {
	var places []protocol.Place
	for place, isReached := range c {
		if !isReached {
			places = append(places, place)
		}
	}
	slices.SortFunc(places, func(a, b protocol.Place) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	return places
}

// percent returns the share of the lines that have been reached, which is all if there are none.
func (c coverage) percent() int {
	if len(c) == 0 {
		return 100
	}
	return 100 * (len(c) - len(c.unreached())) / len(c)
}

// listLines lists sorted places, and names each file once, as in "3, 4, util.py:7, 9".
func listLines(places []protocol.Place) string {
	const maxShown = 120
	var parts []string
	file := ""
	for _, place := range places {
		if place.File == file {
			parts = append(parts, strconv.Itoa(place.Line))
		} else {
			parts = append(parts, placeText(place))
		}
		file = place.File
	}
	return record.OneLine(strings.Join(parts, ", "), maxShown)
}
