import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MethodTree;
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
import java.util.List;
import java.util.TreeSet;
import javax.lang.model.element.Modifier;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Writes what javac's parser finds in 0.java, 1.java and so on to 0.txt, 1.txt and so on, one fact a line.
 * It writes nothing for a file with a syntax error.
 *
 * <p>Usage: Outliner COUNT
 */
public final class Outliner extends TreeScanner<Void, String> {
    private final CompilationUnitTree unit;
    private final SourcePositions positions;
    private final TreeSet<String> facts = new TreeSet<>();

    private Outliner(CompilationUnitTree unit, SourcePositions positions) {
        this.unit = unit;
        this.positions = positions;
    }

    public static void main(String[] args) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            DiagnosticCollector<JavaFileObject> log = new DiagnosticCollector<>();
            Iterable<? extends JavaFileObject> source = files.getJavaFileObjects(i + ".java");
            JavacTask task = (JavacTask) compiler.getTask(null, files, log, List.of("-proc:none"), null, source);
            CompilationUnitTree unit = task.parse().iterator().next();
            if (log.getDiagnostics().stream().noneMatch(d -> d.getKind() == Diagnostic.Kind.ERROR)) {
                Outliner outliner = new Outliner(unit, Trees.instance(task).getSourcePositions());
                outliner.outline();
                Files.write(Path.of(i + ".txt"), outliner.facts);
            }
        }
    }

    private void outline() {
        facts.add("package " + (unit.getPackageName() == null ? "" : unit.getPackageName()));
        for (ImportTree tree : unit.getImports()) {
            facts.add("import " + tree.getQualifiedIdentifier());
        }
        for (Tree tree : unit.getTypeDecls()) {
            if (tree instanceof ClassTree) {
                outlineType((ClassTree) tree);
            }
        }
        scan(unit, "");
    }

    private void outlineType(ClassTree type) {
        String owner = type.getSimpleName().toString();
        facts.add("type " + owner + " " + lastLine(type));
        for (Tree member : type.getMembers()) {
            if (member instanceof ClassTree) {
                ClassTree inner = (ClassTree) member;
                boolean isPrivate = inner.getModifiers().getFlags().contains(Modifier.PRIVATE);
                facts.add("callable " + owner + "." + inner.getSimpleName() + " " + lastLine(inner) + " " + isPrivate);
            } else if (member instanceof MethodTree) {
                MethodTree method = (MethodTree) member;
                boolean isPrivate = method.getModifiers().getFlags().contains(Modifier.PRIVATE);
                facts.add("callable " + owner + "." + nameOf(method, owner) + " " + lastLine(method) + " " + isPrivate);
            }
        }
    }

    private static String nameOf(MethodTree method, String owner) {
        return method.getReturnType() == null ? owner : method.getName().toString();
    }

    private long lastLine(Tree tree) {
        return unit.getLineMap().getLineNumber(positions.getEndPosition(unit, tree) - 1);
    }

    private void addBlock(CharSequence name, Tree tree) {
        long firstLine = unit.getLineMap().getLineNumber(positions.getStartPosition(unit, tree));
        facts.add("block " + name + " " + firstLine + " " + lastLine(tree));
    }

    @Override
    public Void visitClass(ClassTree tree, String owner) {
        for (Tree member : tree.getMembers()) {
            if (member instanceof VariableTree) {
                addBlock(((VariableTree) member).getName(), member);
            }
        }
        return super.visitClass(tree, tree.getSimpleName().toString());
    }

    @Override
    public Void visitMethod(MethodTree tree, String owner) {
        addBlock(nameOf(tree, owner), tree);
        return super.visitMethod(tree, owner);
    }
}
