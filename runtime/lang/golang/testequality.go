package golang

// This file decides how a generated test compares a value with the wanted one, where == will not do.

import (
	"fmt"
	"regexp"
	"slices"
)

const decimalType = "decimal.Decimal"

var (
	// exactNumber finds a number that has several representations, which reflect.DeepEqual would tell apart.
	exactNumber = regexp.MustCompile(`\b(decimal\.RequireFromString|big\.NewInt|big\.NewRat|bigInt)\(`)
	loneDecimal = regexp.MustCompile(`^decimal\.RequireFromString\("[^"]*"\)$`)
	// Each of these matches a whole literal of its type, which != compares.
	loneUUID     = regexp.MustCompile(`^uuid\.MustParse\("[^"]*"\)$`)
	loneDuration = regexp.MustCompile(`^(-?\d+ \* )?time\.(Hour|Minute|\w*[sS]econd)$`)
)

// deeplyDiffers returns the condition that two expressions are not equal. Literals are the values that want may have.
func deeplyDiffers(got, want string, literals ...string) string {
	if slices.ContainsFunc(literals, exactNumber.MatchString) {
		return fmt.Sprintf("!equalValues(%s, %s)", got, want) // one of the helpers that come with the tests
	}
	return fmt.Sprintf("!reflect.DeepEqual(%s, %s)", got, want)
}
