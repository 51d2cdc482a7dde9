package shadow

import "runtime"

// maxWorkers bounds the goroutines of one walk or copy.
const maxWorkers = 8

// cores is a semaphore that bounds the work on files of all runs together. More at once would end no sooner.
var cores = make(chan struct{}, runtime.NumCPU())

// takeCore waits until a core is free for work on files, and takes it.
func takeCore() (release func()) {
	cores <- struct{}{}
	return func() { <-cores }
}

// ReserveCore keeps work on files off one core from now on, if there are several. Call it once, before any such work.
func ReserveCore() {
	if cap(cores) > 1 {
		takeCore()
	}
}
