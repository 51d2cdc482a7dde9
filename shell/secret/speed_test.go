package secret

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// hostileUnits make a reader start again and again when they are repeated on one line.
var hostileUnits = []string{
	"a", "key", "token=", `password="`, "&password=", "://", "a://a:", "://a:b@", "@tcp(", "-u ", "Bearer ", "Basic ",
	"sk-1", "eyJ1-", "eyJ1aaaaaaaaaaaaaaaa.", "s.1aaaaaaaaaaaaaaaa/", "jdbc:oracle:", "Private-" + "Lines:", Prefix,
	"-----BEGIN " + privateKeyWords, "-----END " + privateKeyWords, "hunter2-pro", `"a":`, "{a=",
	"'hunter2...prod", "[1 chars]unter2-", "E    a1b2c3", "a\x00", `:\/\/`,
}

func BenchmarkHostileLine(b *testing.B) {
	for _, unit := range hostileUnits {
		b.Run(unit, func(b *testing.B) {
			text := strings.Repeat(unit, 64<<20/len(unit))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				newLearnedMasker().Mask(text)
			}
		})
	}
}

func BenchmarkShortText(b *testing.B) {
	m := newLearnedMasker()
	b.ReportAllocs()
	for b.Loop() {
		m.Mask(`{"tool":"read","path":"internal/server/handler.go","lines":[10,80]}`)
	}
}

func BenchmarkLearnedValues(b *testing.B) {
	code, err := os.ReadFile("settings.go")
	if err != nil {
		b.Fatal(err)
	}
	text := strings.Repeat(string(code), 100)
	for _, count := range []int{0, 10, 1000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			g := newGenerator("learned")
			m := newMasker()
			for range count {
				m.LearnVariable("API_KEY", g.text(alphanumeric, 32))
			}
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				m.Mask(text)
			}
		})
	}
}
