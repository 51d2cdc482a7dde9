package gcd

import "errors"

// Gcd returns the greatest common divisor of two positive integers.
func Gcd(a, b int) (int, error) {
	if a <= 0 || b <= 0 {
		return 0, errors.New("both must be positive")
	}
	for b != 0 {
		a, b = b, a%b
	}
	return a, nil
}
