package vouchdriver;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** Puts a call of the {@link Meter} before each statement of a file. It adds no lines, so they keep their numbers. */
final class Instrumenter extends TreeScanner<Void, Void> {
    private final CompilationUnitTree unit;
    private final SourcePositions positions;
    private final TreeSet<Long> lines = new TreeSet<>();

    /** The code to insert, by its offset. */
    private final TreeMap<Long, String> insertions = new TreeMap<>();

    Instrumenter(CompilationUnitTree unit, SourcePositions positions) {
        this.unit = unit;
        this.positions = positions;
    }

    /** Returns the lines on which the scanned statements begin. */
    List<Long> lines() {
        return new ArrayList<>(lines);
    }

    /** Returns the scanned source with the calls in it. */
    String instrument(String source) {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (Map.Entry<Long, String> insertion : insertions.entrySet()) {
            int offset = insertion.getKey().intValue();
            text.append(source, copied, offset).append(insertion.getValue());
            copied = offset;
        }
        return text.append(source, copied, source.length()).toString();
    }

    @Override
    public Void visitBlock(BlockTree tree, Void unused) {
        measureAll(tree.getStatements());
        return super.visitBlock(tree, unused);
    }

    @Override
    public Void visitCase(CaseTree tree, Void unused) {
        if (tree.getStatements() != null) { // a case with an arrow has a body instead
            measureAll(tree.getStatements());
        }
        return super.visitCase(tree, unused);
    }

    @Override
    public Void visitIf(IfTree tree, Void unused) {
        measureBranch(tree.getThenStatement());
        if (tree.getElseStatement() != null) {
            measureBranch(tree.getElseStatement());
        }
        return super.visitIf(tree, unused);
    }

    private void measureAll(List<? extends StatementTree> statements) {
        for (StatementTree statement : statements) {
            if (isMeasurable(statement)) {
                measure(statement, "");
            }
        }
    }

    /** Measures the one statement of a branch, which then needs braces. */
    private void measureBranch(StatementTree statement) {
        if (isMeasurable(statement)) {
            measure(statement, "{");
            // The next statement may begin at the same offset, and its call belongs outside the braces.
            long end = positions.getEndPosition(unit, statement);
            insertions.put(end, "}" + insertions.getOrDefault(end, ""));
        }
    }

    private void measure(StatementTree statement, String prefix) {
        long start = positions.getStartPosition(unit, statement);
        long line = unit.getLineMap().getLineNumber(start);
        lines.add(line);
        insertions.put(start, insertions.getOrDefault(start, "") + prefix + "vouchdriver.Meter.hit(" + line + ");");
    }

    private boolean isMeasurable(StatementTree statement) {
        boolean isInSource = positions.getStartPosition(unit, statement) >= 0;
        return isInSource && !(statement instanceof BlockTree) && !callsConstructor(statement);
    }

    /** Reports whether a statement is this(...) or super(...), before which nothing may come. */
    private static boolean callsConstructor(StatementTree statement) {
        if (!(statement instanceof ExpressionStatementTree)) {
            return false;
        }
        Tree expression = ((ExpressionStatementTree) statement).getExpression();
        if (!(expression instanceof MethodInvocationTree)) {
            return false;
        }
        String callee = ((MethodInvocationTree) expression).getMethodSelect().toString();
        return callee.equals("this") || callee.equals("super") || callee.endsWith(".super");
    }
}
