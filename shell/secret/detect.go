package secret

// Secrets are detected in two passes over a text, and neither runs a regular
// expression over all of it. One looks for words that are long and odd enough to
// be tokens (tokens.go). The other, here, looks for the keywords that announce a
// secret, and hands each place to a reader for that kind of context.

import (
	"math/bits"
	"sync"
)

// A reader examines the text around a keyword at the given position, and records the
// secrets that it finds. It returns the position up to which it need not be called
// again, which keeps the time linear when a text repeats a keyword.
type reader func(s *scanner, at int) int

// A contextKind is a kind of place in which a secret stands. Each has its reader.
type contextKind int

const (
	contextAssignment contextKind = iota
	contextURL
	contextMySQL
	contextOracle
	contextUserFlag
	contextBearer
	contextBasic
	contextArmor
	contextPuTTY
	contextCount
)

var readers = [contextCount]reader{
	contextAssignment: (*scanner).readAssignment,
	contextURL:        (*scanner).readURL,
	contextMySQL:      (*scanner).readMySQLDSN,
	contextOracle:     (*scanner).readOracleDSN,
	contextUserFlag:   (*scanner).readUserFlag,
	contextBearer:     (*scanner).readBearer,
	contextBasic:      (*scanner).readBasic,
	contextArmor:      (*scanner).readArmor,
	contextPuTTY:      (*scanner).readKey,
}

// triggers are matched in any case. Each has at least triggerLength bytes.
var triggers = [...]struct {
	keyword string
	context contextKind
}{
	{"pass", contextAssignment},
	{"pwd", contextAssignment},
	{"secret", contextAssignment},
	{"token", contextAssignment},
	{"key", contextAssignment},
	{"auth", contextAssignment},
	{"credential", contextAssignment},
	{"sig=", contextAssignment},
	{"://", contextURL},
	{escapedSlashes, contextURL},
	{"@tcp(", contextMySQL},
	{"@unix(", contextMySQL},
	{oraclePrefix, contextOracle},
	{"-u ", contextUserFlag},
	{"-user ", contextUserFlag},
	{"bearer ", contextBearer},
	{"basic ", contextBasic},
	{"private key", contextArmor},
	{"private-lines:", contextPuTTY},
}

const (
	triggerLength    = 3
	triggerTableBits = 11
)

// triggerTable maps the hash of three bytes to the set of triggers that may begin with them.
// Bit i of a set stands for triggers[i].
var triggerTable struct {
	once sync.Once
	sets [1 << triggerTableBits]uint32
}

func buildTriggerTable() {
	for i, trigger := range triggers {
		var window uint32
		for _, c := range []byte(trigger.keyword[:triggerLength]) {
			window = window<<8 | uint32(c)
		}
		triggerTable.sets[triggerIndex(window)] |= 1 << i
	}
}

// triggerIndex hashes the three bytes that were shifted into window last, ignoring their case.
func triggerIndex(window uint32) uint32 {
	const (
		caseBits   = 0x202020
		multiplier = 0x9e3779b1 // Fibonacci hashing: the top bits of the product are the hash
	)
	lastThree := (window | caseBits) << 8
	return (lastThree * multiplier) >> (32 - triggerTableBits)
}

// A scanner holds the state of one search of one text.
type scanner struct {
	text   string
	spans  []span
	resume [contextCount]int // where each reader is next called
}

// detect returns the secrets that text shows by their form or their context, in no order.
func detect(text string) []span {
	triggerTable.once.Do(buildTriggerTable)
	s := &scanner{text: text}
	s.readTokens()
	var window uint32
	for i := range len(text) {
		window = window<<8 | uint32(text[i])
		set := triggerTable.sets[triggerIndex(window)]
		if set != 0 {
			s.dispatch(set, i+1-triggerLength)
		}
	}
	return s.spans
}

// dispatch calls the reader of each trigger in set whose keyword really is at the position.
func (s *scanner) dispatch(set uint32, at int) {
	for ; set != 0; set &= set - 1 { // clears the lowest bit
		trigger := &triggers[bits.TrailingZeros32(set)]
		if at >= s.resume[trigger.context] && hasPrefixFold(s.text[at:], trigger.keyword) {
			s.resume[trigger.context] = readers[trigger.context](s, at)
		}
	}
}

// minDistinctiveLength is the length from which a random value is not expected to occur by chance.
const minDistinctiveLength = 12

// add records a secret. It is masked in other places too if it looks random.
func (s *scanner) add(start, end int) {
	value := s.text[start:end]
	distinctive := len(value) >= minDistinctiveLength && looksRandom(value)
	s.spans = append(s.spans, span{start: start, end: end, distinctive: distinctive})
}
