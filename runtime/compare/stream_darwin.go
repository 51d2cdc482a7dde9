package compare

import "os"

func namelessFile() (*os.File, error) {
	f, err := os.CreateTemp("", "vouch-stream-")
	if err != nil {
		return nil, err
	}
	return f, os.Remove(f.Name())
}
