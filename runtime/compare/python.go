package compare

import (
	"context"
	"path"

	"vouch/runtime/check"
)

func (s *side) buildPython(context.Context) error {
	mode, measure := s.mode()
	s.argv, s.resident = []string{"python3", path.Join(s.Scratch, "vouch_driver.py"), mode, s.file, measure}, true
	return putPythonDriver(s.Site)
}

func putPythonDriver(site *check.Site) error {
	for name, source := range driverFiles("python") {
		if _, err := site.Put(name, source); err != nil {
			return err
		}
	}
	return nil
}
