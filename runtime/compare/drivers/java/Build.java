package vouchdriver;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles one file, whatever its name, and prints its outline.
 *
 * <p>Build measure|plain FILE JAVAC_OPTION...
 */
public final class Build extends TreeScanner<Void, Void> {
    private final CompilationUnitTree unit;
    private final SourcePositions positions;
    private final List<Object> classes = new ArrayList<>();
    private final List<Object> blocks = new ArrayList<>();
    private final TreeSet<Long> lines = new TreeSet<>();
    private final TreeMap<Long, String> insertions = new TreeMap<>();
    private String owner = "";

    private Build(CompilationUnitTree unit, SourcePositions positions) {
        this.unit = unit;
        this.positions = positions;
    }

    public static void main(String[] args) throws IOException {
        Path file = Path.of(args[1]);
        String source = new String(Files.readAllBytes(file), StandardCharsets.UTF_8).replaceFirst("^\uFEFF", "");
        List<String> options = Arrays.asList(args).subList(2, args.length);
        JavacTask task = task(file, source, options);
        Build build = new Build(task.parse().iterator().next(), Trees.instance(task).getSourcePositions());
        build.scan(build.unit, null);
        StringBuilder text = new StringBuilder(source);
        if (args[0].equals("measure")) {
            build.insertions.descendingMap().forEach((at, code) -> text.insert(at.intValue(), code));
        }
        if (!task(file, text.toString(), options).call()) {
            System.exit(1);
        }
        Object outline = Wire.object("classes", build.classes, "blocks", build.blocks, "lines", new ArrayList<>(build.lines));
        System.out.println(Wire.write(new StringBuilder(), outline));
    }

    private static JavacTask task(Path file, String source, List<String> options) {
        JavaFileObject object = new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) {
                return source;
            }

            @Override
            public boolean isNameCompatible(String name, Kind kind) {
                return !name.endsWith("-info");
            }
        };
        return (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, null, options, null, List.of(object));
    }

    private long line(long position) {
        return unit.getLineMap().getLineNumber(Math.max(position, 0));
    }

    private void block(CharSequence name, Tree tree) {
        blocks.add(Wire.object("name", name.toString(),
            "start", line(positions.getStartPosition(unit, tree)), "end", line(positions.getEndPosition(unit, tree))));
    }

    @Override
    public Void visitClass(ClassTree tree, Void unused) {
        if (unit.getTypeDecls().contains(tree)) {
            classes.add((unit.getPackageName() == null ? "" : unit.getPackageName() + ".") + tree.getSimpleName());
        }
        for (Tree member : tree.getMembers()) {
            if (member instanceof VariableTree) {
                block(((VariableTree) member).getName(), member);
            }
        }
        String outer = owner;
        owner = tree.getSimpleName().toString();
        super.visitClass(tree, unused);
        owner = outer;
        return null;
    }

    @Override
    public Void visitMethod(MethodTree tree, Void unused) {
        block(tree.getReturnType() == null ? owner : tree.getName(), tree);
        return super.visitMethod(tree, unused);
    }

    /** Has the driver told when a statement is reached. */
    private void measure(StatementTree statement, boolean needsBraces) {
        long start = positions.getStartPosition(unit, statement);
        if (statement instanceof BlockTree || start < 0 || statement.toString().matches("(?s)(this|super)\\(.*")) {
            return;
        }
        lines.add(line(start));
        insertions.merge(start, (needsBraces ? "{" : "") + "vouchdriver.Meter.hit(" + line(start) + ");", String::concat);
        if (needsBraces) {
            insertions.merge(positions.getEndPosition(unit, statement), "}", (earlier, brace) -> brace + earlier);
        }
    }

    @Override
    public Void visitBlock(BlockTree tree, Void unused) {
        tree.getStatements().forEach(statement -> measure(statement, false));
        return super.visitBlock(tree, unused);
    }

    @Override
    public Void visitCase(CaseTree tree, Void unused) {
        if (tree.getStatements() != null) {
            tree.getStatements().forEach(statement -> measure(statement, false));
        }
        return super.visitCase(tree, unused);
    }

    @Override
    public Void visitIf(IfTree tree, Void unused) {
        measure(tree.getThenStatement(), true);
        if (tree.getElseStatement() != null) {
            measure(tree.getElseStatement(), true);
        }
        return super.visitIf(tree, unused);
    }
}
