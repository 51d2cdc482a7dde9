package bill

import "errors"

// Shares splits an amount evenly. The first people pay the odd cents.
func Shares(cents, people int) ([]int, error) {
	if people < 1 || people > 100 {
		return nil, errors.New("there must be from 1 to 100 people")
	}
	each, odd := cents/people, cents%people
	shares := make([]int, people)
	for i := range shares {
		shares[i] = each
		if i < odd {
			shares[i]++
		}
	}
	return shares, nil
}
