package vouchdriver;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles one file, whatever its name, and prints its classes and measurable lines as JSON.
 * If it does not compile, the JSON has the cause, and the compiler's log goes to standard error.
 *
 * <p>Usage: Build measure|plain FILE JAVAC_OPTION...
 */
public final class Build {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    /** The compiler's code for "package p does not exist". */
    private static final String MISSING_PACKAGE = "compiler.err.doesnt.exist";

    private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    private final Path file;
    private final List<String> options;

    private Build(Path file, List<String> options) {
        this.file = file;
        this.options = options;
    }

    /** Exits with status 1 if the file does not compile. */
    public static void main(String[] args) throws IOException {
        Build build = new Build(Path.of(args[1]), Arrays.asList(args).subList(2, args.length));
        String source = build.read();
        JavacTask parser = build.newTask(source, build.diagnostics);
        CompilationUnitTree unit = parser.parse().iterator().next();
        if (build.hasErrors()) {
            build.fail(source);
        }
        Instrumenter instrumenter = new Instrumenter(unit, Trees.instance(parser).getSourcePositions());
        instrumenter.scan(unit, null);
        String compiled = args[0].equals("measure") ? instrumenter.instrument(source) : source;
        if (!build.newTask(compiled, build.diagnostics).call()) {
            build.fail(source);
        }
        System.out.println(Json.format(Json.object("classes", classNames(unit), "lines", instrumenter.lines())));
    }

    private String read() throws IOException {
        String source = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        return source.startsWith(BYTE_ORDER_MARK) ? source.substring(1) : source;
    }

    /** Without a listener, the task writes its log to standard error. */
    private JavacTask newTask(String source, DiagnosticListener<JavaFileObject> listener) {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        List<Source> sources = List.of(new Source(file.toUri(), source));
        return (JavacTask) compiler.getTask(null, null, listener, options, null, sources);
    }

    private boolean hasErrors() {
        for (Diagnostic<?> diagnostic : diagnostics.getDiagnostics()) {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                return true;
            }
        }
        return false;
    }

    /** Reports the errors and exits. The source is compiled again, so that the log quotes it as it was written. */
    private void fail(String source) {
        String cause = "source";
        for (Diagnostic<?> diagnostic : diagnostics.getDiagnostics()) {
            if (MISSING_PACKAGE.equals(diagnostic.getCode())) {
                cause = "dependency";
            }
        }
        if (newTask(source, null).call()) {
            // Only the measured text fails, as when that makes a method too large.
            cause = "unknown";
            for (Diagnostic<?> diagnostic : diagnostics.getDiagnostics()) {
                System.err.println(diagnostic);
            }
        }
        System.out.println(Json.format(Json.object("cause", cause)));
        System.exit(1);
    }

    private static List<String> classNames(CompilationUnitTree unit) {
        String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
        List<String> names = new ArrayList<>();
        for (Tree declaration : unit.getTypeDecls()) {
            if (declaration instanceof ClassTree) {
                names.add(prefix + ((ClassTree) declaration).getSimpleName());
            }
        }
        return names;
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
