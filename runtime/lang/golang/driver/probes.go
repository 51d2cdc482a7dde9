//go:build go1.21

package driver

// This file holds what instrumented code calls in place of an operator, or around a value. Each function gives what
// the plain code would, unless its mutant is switched on. Where no mutant has been planted, that argument is -1.
//
// The generic functions are compiled again for each package that uses them. They are small and are not inlined,
// to keep that quick.

import "math"

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

type float interface{ ~float32 | ~float64 }

type number interface{ integer | float }

type scalar interface{ number | ~string }

// True is for converting a condition of any boolean type, in code that may have its own "true".
const True = true

// A Relation is a relational or equality operator.
type Relation int

// The relations. The mutant of each is its neighbour in the same pair.
const (
	Less Relation = iota
	LessOrEqual
	Greater
	GreaterOrEqual
	Equal
	NotEqual
)

func holds[T scalar](mutant int, relation Relation, a, b T) bool {
	if mutant == activeMutant {
		relation ^= 1
	}
	switch relation {
	case Less:
		return a < b
	case LessOrEqual:
		return a <= b
	case Greater:
		return a > b
	case GreaterOrEqual:
		return a >= b
	case Equal:
		return a == b
	}
	return a != b
}

// difference returns a minus b. It subtracts before it rounds, so that large neighbours are still 1 apart.
func difference[T integer](a, b T) float64 {
	if a < b {
		return -float64(uint64(b) - uint64(a))
	}
	return float64(uint64(a) - uint64(b))
}

// CompareIntegers stands for a comparison of integers.
//
//go:noinline
func CompareIntegers[T integer](site, mutant int, relation Relation, a, b T) bool {
	noteDistance(site, difference(a, b))
	if wantsOperands {
		noteOperands(site, a, b)
	}
	return holds(mutant, relation, a, b)
}

// CompareFloats stands for a comparison of floats.
//
//go:noinline
func CompareFloats[T float](site, mutant int, relation Relation, a, b T) bool {
	noteDistance(site, float64(a)-float64(b))
	if wantsOperands {
		noteOperands(site, a, b)
	}
	return holds(mutant, relation, a, b)
}

// CompareStrings stands for a comparison of strings.
//
//go:noinline
func CompareStrings[T ~string](site, mutant int, relation Relation, a, b T) bool {
	if wantsOperands {
		noteOperands(site, a, b)
	}
	return holds(mutant, relation, a, b)
}

// Extremes wraps the arguments of min or max.
//
//go:noinline
func Extremes[T number](site int, a, b T) (T, T) {
	noteDistance(site, float64(a)-float64(b))
	if wantsOperands {
		noteOperands(site, a, b)
	}
	return a, b
}

// SwitchOnInteger wraps the tag of a switch. Its distance is that to the nearest case.
//
//go:noinline
func SwitchOnInteger[T integer](site int, tag T, cases ...T) T {
	for _, c := range cases {
		noteDistance(site, difference(tag, c))
	}
	noteMembers(site, tag, cases)
	return tag
}

// SwitchOnString wraps the tag of a switch.
//
//go:noinline
func SwitchOnString[T ~string](site int, tag T, cases ...T) T {
	noteMembers(site, tag, cases)
	return tag
}

// Member wraps the arguments of a search in a slice.
//
//go:noinline
func Member[S ~[]E, E scalar](site int, list S, item E) (S, E) {
	noteMembers(site, item, []E(list))
	return list, item
}

func noteMembers[T scalar](site int, subject T, members []T) {
	if !wantsOperands {
		return
	}
	against := make([]any, min(len(members), operandLimits.keys))
	for i := range against {
		against[i] = members[i]
	}
	noteOperands(site, subject, against...)
}

// Key wraps the key of a lookup in a map.
//
//go:noinline
func Key[K scalar](site int, table any, key K) K {
	if wantsOperands {
		noteLookup(site, key, table)
	}
	return key
}

// Search wraps the arguments of a function such as strings.Contains.
//
//go:noinline
func Search[N scalar](site int, text string, needle N) (string, N) {
	if wantsOperands {
		noteOperands(site, text, needle)
	}
	return text, needle
}

// Search3 is Search for a function with three parameters.
func Search3[T any](site int, text, needle string, third T) (string, string, T) {
	Search(site, text, needle)
	return text, needle, third
}

// Search4 is Search for strings.Replace.
func Search4(site int, text, needle, replacement string, count int) (string, string, string, int) {
	Search(site, text, needle)
	return text, needle, replacement, count
}

// noteOverflow records that an operation on a type has overflowed.
func noteOverflow[T integer]() {
	narrowBits := 32
	if T(1)<<narrowBits == 0 {
		hasWrapped = true
	} else {
		hasOverflowed = true
	}
}

// Add stands for + on integers.
//
//go:noinline
func Add[T integer](mutant int, a, b T) T {
	if mutant == activeMutant {
		return a - b
	}
	sum := a + b
	if (sum < a) != (b < 0) {
		noteOverflow[T]()
	}
	return sum
}

// Subtract stands for - on integers.
//
//go:noinline
func Subtract[T integer](mutant int, a, b T) T {
	if mutant == activeMutant {
		return a + b
	}
	rest := a - b
	if (rest > a) != (b < 0) {
		noteOverflow[T]()
	}
	return rest
}

// Multiply stands for * on integers.
//
//go:noinline
func Multiply[T integer](mutant int, a, b T) T {
	if mutant == activeMutant {
		return a / b
	}
	product := a * b
	// A product that has wrapped around is off by at least half of the true one. Rounding is off by far less.
	estimate := float64(a) * float64(b)
	if math.Abs(estimate-float64(product)) > math.Abs(estimate)/4 {
		noteOverflow[T]()
	}
	return product
}

// ShiftLeft stands for <<.
//
//go:noinline
func ShiftLeft[T, N integer](a T, count N) T {
	shifted := a << count
	if shifted>>count != a {
		noteOverflow[T]()
	}
	return shifted
}

// Divide stands for /.
//
//go:noinline
func Divide[T number](mutant int, a, b T) T {
	if mutant == activeMutant {
		return a * b
	}
	return a / b
}

// Remainder stands for %.
//
//go:noinline
func Remainder[T integer](mutant int, a, b T) T {
	if mutant == activeMutant {
		return a * b
	}
	return a % b
}

// AddFloats stands for + on floats.
//
//go:noinline
func AddFloats[T float](mutant int, a, b T) T {
	if mutant == activeMutant {
		return a - b
	}
	return a + b
}

// SubtractFloats stands for - on floats.
//
//go:noinline
func SubtractFloats[T float](mutant int, a, b T) T {
	if mutant == activeMutant {
		return a + b
	}
	return a - b
}

// MultiplyFloats stands for * on floats.
//
//go:noinline
func MultiplyFloats[T float](mutant int, a, b T) T {
	if mutant == activeMutant {
		return a / b
	}
	return a * b
}

// Keeps reports whether a statement is to run, which it is unless the mutant is on.
func Keeps(mutant int) bool {
	return mutant != activeMutant
}

// Negate returns value, or its opposite if the mutant is on.
func Negate(mutant int, value bool) bool {
	return value != (mutant == activeMutant)
}

// Increment returns value, or one more if the mutant is on.
//
//go:noinline
func Increment[T number](mutant int, value T) T {
	if mutant == activeMutant {
		return value + 1
	}
	return value
}

// Lengthen returns value, with one more character if the mutant is on.
//
//go:noinline
func Lengthen[T ~string](mutant int, value T) T {
	if mutant == activeMutant {
		return value + "x"
	}
	return value
}

// Zero returns value, or the zero value of its type if the mutant is on.
//
//go:noinline
func Zero[T any](mutant int, value T) T {
	if mutant == activeMutant {
		var zero T
		return zero
	}
	return value
}
