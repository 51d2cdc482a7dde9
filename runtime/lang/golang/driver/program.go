//go:build go1.21

package driver

// This file is built only into a program, whose process runs one input.

import (
	"os"
	"strconv"
)

func init() {
	reportsEarly = true
	isLoading = false
	isHostListening = true
	activeMutant, _ = strconv.Atoi(os.Getenv("VOUCH_MUTANT")) // without one, it is 0
}
