package vouchdriver;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles files, whatever their names, with the sources that they need, and prints the classes and the sites as
 * JSON. If they do not compile, the JSON has the cause, and the compiler's log goes to standard error.
 *
 * <p>The plain source is analysed first, which gives both its errors and the types that the probes depend on.
 *
 * <p>Usage: Build plain|measure|mutate functions|program|service FILE... -- JAVAC_OPTION...
 */
public final class Build {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    /** The compiler's code for "package p does not exist". */
    private static final String MISSING_PACKAGE = "compiler.err.doesnt.exist";

    /** How often instrumented text is compiled, with fewer probes each time, before the plain source is. */
    private static final int MAX_ATTEMPTS = 5;

    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();

    /** All tasks share it, so that the platform's classes and the libraries are opened once. */
    private final JavaFileManager files =
        new ClassSources(compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8));

    private final List<Source> plain = new ArrayList<>();
    private final List<String> options;

    private Build(List<String> names, List<String> options) throws IOException {
        for (String name : names) {
            Path file = Path.of(name);
            String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
            plain.add(new Source(file.toUri(), text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text));
        }
        this.options = options;
    }

    /** Exits with status 1 if a file does not compile. */
    public static void main(String[] args) throws IOException {
        List<String> words = Arrays.asList(args);
        int separator = words.indexOf("--");
        Build build = new Build(words.subList(2, separator), words.subList(separator + 1, args.length));
        Map<String, Object> report = build.run(args[0], args[1].equals("program"));
        System.out.println(Json.format(report));
        System.exit(report.containsKey("cause") ? 1 : 0);
    }

    private Map<String, Object> run(String meter, boolean isProgram) throws IOException {
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        JavacTask task = newTask(plain, diagnostics);
        ParsedFiles parsed = new ParsedFiles();
        task.addTaskListener(parsed);
        task.parse();
        if (errors(diagnostics).isEmpty()) {
            task.analyze();
        }
        if (!errors(diagnostics).isEmpty()) {
            return fail(diagnostics);
        }
        Map<String, Object> report = Json.object("classes", classes(parsed.trees));
        if (!meter.equals("plain")) {
            Plan.Level level = meter.equals("mutate") ? Plan.Level.MUTANTS : Plan.Level.EXPRESSIONS;
            Instrumentation instrumentation =
                new Instrumentation(units(task, parsed.trees), plain.size(), level, isProgram);
            LibraryPatches.write(option("-cp"), Path.of(option("-d")));
            if (compileInstrumented(instrumentation)) {
                report.put("sites", instrumentation.sites);
                report.put("hasOwnCollections", instrumentation.hasOwnCollections);
                report.put("usesWorld", instrumentation.usesWorld);
                return report;
            }
        }
        task.generate();
        return errors(diagnostics).isEmpty() ? report : fail(diagnostics);
    }

    /** Returns the value of one of the compiler's options. */
    private String option(String name) {
        return options.get(options.indexOf(name) + 1);
    }

    private static String fileOf(CompilationUnitTree tree) {
        return Path.of("").toAbsolutePath().relativize(Path.of(tree.getSourceFile().toUri())).normalize().toString();
    }

    private List<Unit> units(JavacTask task, List<CompilationUnitTree> trees) throws IOException {
        List<Unit> units = new ArrayList<>();
        for (CompilationUnitTree tree : trees) {
            String file = fileOf(tree);
            if (units.size() < plain.size() || !file.endsWith("Test.java") && !file.endsWith("Tests.java")) {
                units.add(new Unit(task, tree, file, tree.getSourceFile().getCharContent(true).toString()));
            }
        }
        return units;
    }

    /** Returns false if the code cannot be instrumented. It says why on standard error. */
    private boolean compileInstrumented(Instrumentation instrumentation) {
        try {
            for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
                if (attempt(instrumentation)) {
                    return true;
                }
            }
        } catch (RuntimeException | StackOverflowError e) {
            e.printStackTrace(); // the source is sound, so it is to run, if only unmeasured
        }
        return false;
    }

    private boolean attempt(Instrumentation instrumentation) {
        Map<Unit, String> texts = instrumentation.instrument();
        List<Source> sources = new ArrayList<>();
        for (Map.Entry<Unit, String> entry : texts.entrySet()) {
            sources.add(new Source(entry.getKey().tree.getSourceFile().toUri(), entry.getValue()));
        }
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        if (newTask(sources, diagnostics).call()) {
            return true;
        }
        for (Unit unit : texts.keySet()) {
            Set<Integer> lines = new HashSet<>();
            for (Diagnostic<? extends JavaFileObject> error : errors(diagnostics)) {
                if (error.getSource() != null && error.getSource().toUri().equals(unit.tree.getSourceFile().toUri())) {
                    System.err.println("with probes: " + error);
                    lines.add((int) error.getLineNumber());
                }
            }
            instrumentation.lower(unit, lines);
        }
        return false;
    }

    /** Without a listener, the task writes its log to standard error. */
    private JavacTask newTask(List<Source> sources, DiagnosticListener<JavaFileObject> listener) {
        return (JavacTask) compiler.getTask(null, files, listener, options, null, sources);
    }

    private static List<Diagnostic<? extends JavaFileObject>> errors(DiagnosticCollector<JavaFileObject> diagnostics) {
        List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> diagnostic : diagnostics.getDiagnostics()) {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                errors.add(diagnostic);
            }
        }
        return errors;
    }

    /** Returns the report on source that has errors. It is compiled again, so that the log is in javac's own form. */
    private Map<String, Object> fail(DiagnosticCollector<JavaFileObject> diagnostics) {
        String cause = "source";
        for (Diagnostic<?> error : errors(diagnostics)) {
            if (MISSING_PACKAGE.equals(error.getCode())) {
                cause = "dependency";
            }
        }
        newTask(plain, null).call();
        return Json.object("cause", cause);
    }

    /** Returns the top-level classes of all files, as {@link Project} reads them. */
    private List<Object> classes(List<CompilationUnitTree> trees) {
        List<Object> classes = new ArrayList<>();
        for (int i = 0; i < trees.size(); i++) {
            CompilationUnitTree unit = trees.get(i);
            String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
            for (Tree declaration : unit.getTypeDecls()) {
                if (declaration instanceof ClassTree) {
                    String name = prefix + ((ClassTree) declaration).getSimpleName();
                    classes.add(Json.object("name", name, "file", fileOf(unit), "isOffered", i < plain.size()));
                }
            }
        }
        return classes;
    }

    /** Collects the side's files, and then those that the compiler finds on the source path. */
    private static final class ParsedFiles implements TaskListener {
        final List<CompilationUnitTree> trees = new ArrayList<>();

        @Override
        public void finished(TaskEvent event) {
            if (event.getKind() == TaskEvent.Kind.PARSE) {
                trees.add(event.getCompilationUnit());
            }
        }
    }

    /** Text that stands in for a file, and whose public class may have any name. */
    private static final class Source extends SimpleJavaFileObject {
        private final String text;

        Source(URI file, String text) {
            super(file, Kind.SOURCE);
            this.text = text;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreErrors) {
            return text;
        }

        @Override
        public boolean isNameCompatible(String name, Kind kind) {
            return !name.endsWith("-info"); // the compiler asks whether it is module-info or package-info
        }
    }
}
