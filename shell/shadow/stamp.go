package shadow

import (
	"io/fs"
	"syscall"
	"time"
)

// File systems take their timestamps from a clock that moves in steps.
const (
	// coarseClockStep is the longest step of any, and so how far a timestamp can be behind the time of day.
	coarseClockStep = 2 * time.Second
	// fineClockStep is safely longer than the step of one that records fractions of a second.
	fineClockStep = 30 * time.Millisecond
)

// A stamp is the metadata by which we tell, without reading a file or a folder, that it has not changed.
// The zero stamp stands for one that is not known.
type stamp struct {
	Size     int64
	Modified int64 // mtime, in Unix nanoseconds
	Changed  int64 // ctime, which a program cannot set back
	Inode    uint64
}

func stampOf(info fs.FileInfo) stamp {
	stat := info.Sys().(*syscall.Stat_t)
	return stamp{
		Size:     info.Size(),
		Modified: info.ModTime().UnixNano(),
		Changed:  changeTime(stat),
		Inode:    stat.Ino,
	}
}

// isReliable reports whether any change from now on would give another stamp. That is not so for a file
// that has just been written: a second write within the same step of the clock gets the same timestamps.
func (s stamp) isReliable() bool {
	age := time.Since(time.Unix(0, s.Changed))
	hasFractions := s.Changed%int64(time.Second) != 0
	if hasFractions {
		return age > fineClockStep
	}
	return age > coarseClockStep
}

// reliableStamp returns a file's stamp, or the zero stamp if it is not reliable yet.
func reliableStamp(info fs.FileInfo) stamp {
	current := stampOf(info)
	if !current.isReliable() {
		return stamp{}
	}
	return current
}

// isSameFile reports whether two stamps are of one file that has not been written in between.
// Renaming a file or changing its mode leaves its inode and its time of modification alone.
func (s stamp) isSameFile(other stamp) bool {
	return s.Inode == other.Inode && s.Modified == other.Modified
}
