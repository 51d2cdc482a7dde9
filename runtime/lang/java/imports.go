package java

import (
	"slices"
	"strings"

	"vouch/runtime/lang"
)

// An importSpec is what stands between "import" and its semicolon, such as "static java.lang.Math.*".
type importSpec string

// simpleName returns the name that the import declares, or "*".
func (spec importSpec) simpleName() string {
	return string(spec[strings.LastIndexByte(string(spec), '.')+1:])
}

func importLines(imports []importSpec) string {
	var lines strings.Builder
	for _, spec := range imports {
		lines.WriteString("import " + string(spec) + ";\n")
	}
	return lines.String()
}

func (f *sourceFile) imports() []importSpec {
	var imports []importSpec
	for _, d := range f.ofKind(importDeclaration) {
		spec := d.name
		for _, at := range d.modifiers {
			spec = f.tokens[at].text + " " + spec
		}
		if d.name != "" {
			imports = append(imports, importSpec(spec))
		}
	}
	return imports
}

// afterHeader returns the offset after a package or an import, and after its line if nothing else is on that.
func (f *sourceFile) afterHeader(d declaration) int {
	end := f.endWithComment(d.last)
	if f.endsLine(end) {
		return min(end+lineLength(f.text[end:])+1, len(f.text))
	}
	return end
}

// splitHeader returns the imports of code, and the code without those and without its package.
func splitHeader(code string) ([]importSpec, string) {
	f := parse(code)
	var body strings.Builder
	copied := 0
	for _, d := range f.ofKind(packageDeclaration, importDeclaration) {
		body.WriteString(strings.TrimRight(code[copied:f.tokens[d.first].start], blanks))
		copied = f.afterHeader(d)
	}
	return f.imports(), body.String() + code[copied:]
}

// importsUsedBy returns those of imports that code may need.
func importsUsedBy(code string, imports []importSpec) []importSpec {
	words := lang.Words(code)
	return slices.DeleteFunc(slices.Clone(imports), func(spec importSpec) bool {
		isWildcard := spec.simpleName() == "*" || strings.HasPrefix(string(spec), "module ")
		return !isWildcard && !slices.Contains(words, spec.simpleName())
	})
}

// commonClasses are those of the standard library that a missing import may be.
var commonClasses = []struct{ pkg, classes string }{
	{"java.util", `AbstractMap ArrayDeque ArrayList Arrays Base64 BitSet Collection Collections Comparator Deque
		EnumMap EnumSet HashMap HashSet Iterator LinkedHashMap LinkedHashSet LinkedList List Locale Map
		NoSuchElementException Objects Optional OptionalDouble OptionalInt OptionalLong PriorityQueue Queue Random
		Scanner Set Stack StringJoiner StringTokenizer TreeMap TreeSet UUID`},
	{"java.util.function", `BiConsumer BiFunction BinaryOperator Consumer Function IntFunction Predicate Supplier
		UnaryOperator`},
	{"java.util.regex", "Matcher Pattern"},
	{"java.util.stream", "Collectors DoubleStream IntStream LongStream Stream"},
	{"java.io", `BufferedReader BufferedWriter ByteArrayInputStream ByteArrayOutputStream IOException InputStream
		InputStreamReader OutputStreamWriter PrintStream PrintWriter StreamTokenizer UncheckedIOException`},
	{"java.math", "BigDecimal BigInteger MathContext RoundingMode"},
	{"java.nio.charset", "StandardCharsets"},
	{"java.time", "Duration Instant LocalDate LocalDateTime OffsetDateTime"},
	{"java.lang.reflect", "Array"},
}

// addImports adds to code those of imports that it lacks, and the common classes that it uses without importing.
// The declared names need no import.
func addImports(code string, imports []importSpec, declared []string) string {
	f := parse(code)
	present := f.imports()
	imports = slices.Concat(imports, f.forgottenImports(slices.Concat(present, imports), declared))
	imports = slices.DeleteFunc(imports, func(spec importSpec) bool { return slices.Contains(present, spec) })
	if len(imports) == 0 {
		return code
	}
	slices.Sort(imports)
	lines := importLines(slices.Compact(imports))
	headers := f.ofKind(packageDeclaration, importDeclaration)
	if headers == nil {
		return lines + "\n" + code
	}
	last := headers[len(headers)-1]
	if last.kind == packageDeclaration {
		lines = "\n" + lines
	}
	at := f.afterHeader(last)
	return code[:at] + lines + code[at:]
}

// forgottenImports returns the common classes that the file names, and that nothing else accounts for.
func (f *sourceFile) forgottenImports(imports []importSpec, declared []string) []importSpec {
	unknown := f.undeclaredWords()
	for _, name := range declared {
		delete(unknown, name)
	}
	for _, spec := range imports {
		delete(unknown, spec.simpleName())
	}
	var forgotten []importSpec
	for _, common := range commonClasses {
		if slices.Contains(imports, importSpec(common.pkg+".*")) {
			continue
		}
		for class := range strings.FieldsSeq(common.classes) {
			if unknown[class] {
				forgotten = append(forgotten, importSpec(common.pkg+"."+class))
			}
		}
	}
	return forgotten
}

// undeclaredWords returns the words that follow no dot, other than the names of the file's own types.
func (f *sourceFile) undeclaredWords() map[string]bool {
	words := map[string]bool{}
	var types []string
	for at, t := range f.tokens {
		if t.kind == wordToken && !f.has(at-1, ".") {
			words[t.text] = true
		}
		if f.beginsType(at) {
			types = append(types, f.tokens[at+1].text)
		}
	}
	for _, name := range types {
		delete(words, name)
	}
	return words
}
