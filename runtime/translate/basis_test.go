package translate

import "testing"

func TestBasisOfAPackageIsReadInBothForms(t *testing.T) {
	const maps = `{"calc/a.py": {"functions": {"run": "ARun"}}}`
	for _, stored := range []string{maps, `{"attempt": 2, "maps": ` + maps + `}`} {
		b, err := parseBasis([]byte(stored), true)
		if err != nil || len(b.Maps) != 1 || b.Maps["calc/a.py"].Functions["run"] != "ARun" {
			t.Errorf("%s: got %+v, %v", stored, b, err)
		}
	}
}
