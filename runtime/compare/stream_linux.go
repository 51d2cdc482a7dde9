package compare

import (
	"os"

	"golang.org/x/sys/unix"
)

func namelessFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("vouch", unix.MFD_CLOEXEC)
	return os.NewFile(uintptr(fd), "stream"), err
}
