package translate

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/check/outline"
	"vouch/runtime/compare/value"
)

var java = &target{title: "Java", extension: ".java", tags: []string{"java"}, locate: locateJava, fit: fitJava, declared: declaredJava, scaffold: scaffoldJava, tests: testsJava}

const javaSources = "src/main/java"

var javaBuildFiles = []string{"pom.xml", "build.gradle", "build.gradle.kts"}

func locateJava(p project, dir, stem string, at place) place {
	if module, ok := check.Nearest(p.snapshot, path.Join(dir, stem), javaBuildFiles...); ok {
		// The project's own package is the deepest folder that holds all its sources.
		dir = path.Join(module, javaSources)
		sources := slices.DeleteFunc(p.snapshot.Paths(), func(file string) bool {
			return !strings.HasPrefix(file, dir+"/") || path.Ext(file) != ".java" || path.Base(file) == "module-info.java"
		})
		if len(sources) > 0 {
			for dir = path.Dir(sources[0]); slices.ContainsFunc(sources, func(file string) bool { return !strings.HasPrefix(file, dir+"/") }); {
				dir = path.Dir(dir)
			}
		}
	}
	at.File = cmp.Or(at.File, path.Join(dir, camel(stem)+".java"))
	if _, below, ok := strings.Cut(path.Join(p.root, path.Dir(at.File)), javaSources+"/"); ok {
		at.Package = strings.ReplaceAll(below, "/", ".")
	} else if siblings := p.in(path.Dir(at.File), ".java"); siblings != nil {
		at.Package = check.JavaPackage(p.text(siblings[0]))
	}
	return at
}

func declaredJava(p project, at place) (names []string) {
	for _, d := range outline.Of(check.Java, p.text(at.File)) {
		names = append(names, d.Name)
	}
	for _, file := range p.in(path.Dir(at.File), ".java") {
		names = append(names, className(file))
	}
	return names
}

func className(file string) string { return strings.TrimSuffix(path.Base(file), ".java") }

var (
	javaHeader = regexp.MustCompile(`(?m)^[ \t]*(package|import)\s+[\w.* ]+;[ \t]*\n?`)
	isPublic   = regexp.MustCompile(`^[^{]*?\b(public\s+)`)
)

// replaceCode changes the matches of re that are not in a comment or a string.
func replaceCode(source string, re *regexp.Regexp, with string) string {
	for _, at := range slices.Backward(re.FindAllStringIndex(outline.Mask(source), -1)) {
		source = source[:at[0]] + with + source[at[1]:]
	}
	return source
}

func fitJava(p project, at *place, code, source string, replaces func(string) bool) string {
	old := p.text(at.File)
	var imports []string
	for _, line := range javaHeader.FindAllString(outline.Mask(code), -1) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "import") && !strings.Contains(old, line) {
			imports = append(imports, line)
		}
	}
	code = strings.TrimSpace(replaceCode(code, javaHeader, "")) + "\n"
	classes := slices.DeleteFunc(outline.Java(code, 0, len(code)), func(d outline.Definition) bool { return d.Name == "" })
	if len(classes) == 0 && !outline.JavaType.MatchString(outline.Mask(code)) {
		code = fmt.Sprintf("public class %s {\n    %s\n}\n", className(at.File), strings.ReplaceAll(strings.TrimSpace(code), "\n", "\n    "))
	} else if len(classes) > 0 {
		code = nameClass(p, at, code, classes, source)
	}
	if old != "" {
		code = mergeJava(old, code, className(at.File), replaces)
	} else if at.Package != "" {
		code = "package " + at.Package + ";\n\n" + code
	}
	return addJavaImports(code, imports, declaredJava(p, *at))
}

// nameClass makes the file's name and its public class's agree, as javac demands.
func nameClass(p project, at *place, code string, classes []outline.Definition, source string) string {
	public := func(d outline.Definition) []int {
		return isPublic.FindStringSubmatchIndex(outline.Mask(code)[d.Start:d.End])
	}
	wanted := className(at.File)
	if !slices.ContainsFunc(classes, func(d outline.Definition) bool { return d.Name == wanted }) {
		main := classes[max(0, slices.IndexFunc(classes, func(d outline.Definition) bool { return strings.Contains(code[d.Start:d.End], "void main(") }),
			slices.IndexFunc(classes, func(d outline.Definition) bool { return public(d) != nil }))]
		// A class of the original's keeps its name, and gives it to the file.
		isOriginals := !at.Program && slices.ContainsFunc(word.FindAllString(source, -1), func(name string) bool { return value.Fold(name) == value.Fold(main.Name) && name[0] <= 'Z' })
		renamed := path.Join(path.Dir(at.File), main.Name+".java")
		switch {
		case !isOriginals || main.Name == "Main" || main.Name == "Solution":
			return replaceCode(code, regexp.MustCompile(`\b`+main.Name+`\b`), wanted)
		case !at.Fixed && !p.snapshot[at.File].Exists() && !p.snapshot[renamed].Exists():
			at.File, wanted = renamed, main.Name
		}
	}
	for _, d := range slices.Backward(classes) {
		if m := public(d); m != nil && d.Name != wanted {
			code = code[:d.Start+m[2]] + code[d.Start+m[3]:]
		}
	}
	return code
}

// mergeJava adds to old the members of code's main class, and its other classes.
func mergeJava(old, code, main string, replaces func(string) bool) string {
	// An overload is a member of its own.
	key := func(text string, d outline.Definition) string {
		head, _, _ := strings.Cut(outline.Mask(text)[d.Start:d.End], "{")
		return fmt.Sprint(d.Name, strings.Count(head, ","), strings.Contains(head, "()"))
	}
	members := func(text string) ([]outline.Definition, int) {
		for _, class := range outline.Java(text, 0, len(text)) {
			if class.Name == main {
				return outline.Java(text, class.Start+strings.IndexByte(outline.Mask(text)[class.Start:], '{')+1, class.End-1), class.End - 1
			}
		}
		return nil, -1
	}
	have, end := members(old)
	if add, _ := members(code); end >= 0 {
		old = splice(old, have, code, add, end, key, replaces)
	}
	name := func(_ string, d outline.Definition) string { return d.Name }
	return splice(old, outline.Java(old, 0, len(old)), code, outline.Java(code, 0, len(code)), len(old), name, func(class string) bool { return class != main && replaces(class) })
}

// library lists the classes that a missing import may be.
var library = map[string]string{
	"java.util": "ArrayDeque ArrayList Arrays AbstractMap Base64 BitSet Collection Collections Comparator Deque EnumMap EnumSet HashMap HashSet Iterator LinkedHashMap " +
		"LinkedHashSet LinkedList List Locale Map NoSuchElementException Objects Optional OptionalDouble OptionalInt OptionalLong PriorityQueue Queue Random Scanner " +
		"Set Stack StringJoiner StringTokenizer TreeMap TreeSet",
	"java.util.function": "BiConsumer BiFunction BinaryOperator Consumer Function IntFunction Predicate Supplier UnaryOperator",
	"java.util.regex":    "Matcher Pattern",
	"java.util.stream":   "Collectors DoubleStream IntStream LongStream Stream",
	"java.io": "BufferedReader BufferedWriter ByteArrayInputStream ByteArrayOutputStream IOException InputStream InputStreamReader OutputStreamWriter PrintStream " +
		"PrintWriter StreamTokenizer UncheckedIOException",
	"java.math":         "BigDecimal BigInteger MathContext RoundingMode",
	"java.nio.charset":  "StandardCharsets",
	"java.time":         "Duration Instant LocalDate LocalDateTime OffsetDateTime",
	"java.lang.reflect": "Array",
}

// addJavaImports adds imports, and those of the standard library that code lacks.
func addJavaImports(code string, imports, declared []string) string {
	plain := outline.Mask(code) + strings.Join(imports, "\n")
	for _, m := range outline.JavaType.FindAllStringSubmatch(plain, -1) {
		declared = append(declared, m[1])
	}
	for pkg, classes := range library {
		for class := range strings.FieldsSeq(classes) {
			if strings.Contains(plain, class) && regexp.MustCompile(`[^.\w]`+class+`\b`).MatchString(plain) && !slices.Contains(declared, class) &&
				!strings.Contains(plain, "import "+pkg+".*") && !regexp.MustCompile(`import [\w.]+\.`+class+`;`).MatchString(plain) {
				imports = append(imports, "import "+pkg+"."+class+";")
			}
		}
	}
	if slices.Sort(imports); len(imports) == 0 {
		return code
	}
	block := strings.Join(slices.Compact(imports), "\n") + "\n"
	headers := javaHeader.FindAllStringIndex(outline.Mask(code), -1)
	if headers == nil {
		return block + "\n" + code
	}
	last := headers[len(headers)-1]
	if strings.Contains(code[last[0]:last[1]], "package ") {
		block = "\n" + block
	}
	return code[:last[1]] + block + code[last[1]:]
}
