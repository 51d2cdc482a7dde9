package vouchdriver;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Recognizes code in which a mutant would seldom change a result, and branches that only pass on an error. */
final class Idioms {
    private static final Pattern LOGGER = Pattern.compile(".*(Logger|\\.Log)");
    private static final Pattern UNREACHABLE =
        Pattern.compile("AssertionError|unreachable|impossible|(never|not|can't) happen", Pattern.CASE_INSENSITIVE);

    /** Methods whose effect a comparison does not see, or sees only as the text of an error. */
    private static final Set<String> INCIDENTAL = Set.of(
        "printStackTrace", "ensureCapacity", "trimToSize", "flush", "close", "requireNonNull", "lock", "unlock");

    private Idioms() {}

    /** Reports whether a tree is to have no mutants in it. */
    static boolean isIncidental(Unit unit, Tree tree) {
        switch (tree.getKind()) {
            case THROW:
                return true;
            case CLASS:
                return unit.element(tree) != null && unit.isSubtype(unit.element(tree).asType(), "java.lang.Throwable");
            case METHOD:
                return ((MethodTree) tree).getName().contentEquals("hashCode");
            case NEW_CLASS:
                return unit.isSubtype(unit.type(tree), "java.lang.Throwable") || hasCapacity(unit, (NewClassTree) tree);
            case EXPRESSION_STATEMENT:
                return Syntax.callOf(tree) != null && isIncidental(unit, Syntax.callOf(tree));
            case METHOD_INVOCATION:
                MethodInvocationTree call = (MethodInvocationTree) tree;
                return INCIDENTAL.contains(Syntax.methodName(call)) || isLogging(unit, call);
            default:
                return false;
        }
    }

    private static boolean isLogging(Unit unit, MethodInvocationTree call) {
        Tree receiver = Syntax.receiver(call);
        if (receiver == null) {
            return false;
        }
        String type = Unit.className(unit.type(receiver));
        boolean isStandardError = type.equals("java.io.PrintStream") && unit.text(receiver).endsWith("err");
        return isStandardError || LOGGER.matcher(type).matches();
    }

    /** Reports whether one of the platform's collections or buffers is being made with a size to begin with. */
    private static boolean hasCapacity(Unit unit, NewClassTree tree) {
        TypeMirror type = unit.type(tree);
        String name = Unit.className(type);
        boolean hasNumber = false;
        for (Tree argument : tree.getArguments()) {
            hasNumber |= unit.type(argument).getKind() == TypeKind.INT;
        }
        if (!hasNumber || !name.startsWith("java.")) {
            return false;
        }
        return name.startsWith("java.lang.StringBu")
            || name.startsWith("java.io.Buffered")
            || name.equals("java.io.ByteArrayOutputStream")
            || unit.isSubtype(type, "java.util.Collection")
            || unit.isSubtype(type, "java.util.Map");
    }

    /** Reports whether statements do nothing but throw, perhaps after logging. */
    static boolean onlyThrows(Unit unit, List<? extends Tree> statements) {
        for (Tree statement : statements) {
            if (!isIncidental(unit, statement)) {
                return false;
            }
        }
        return !statements.isEmpty() && statements.get(statements.size() - 1).getKind() == Tree.Kind.THROW;
    }

    /** Reports whether statements only throw an error that says that they cannot be reached. */
    static boolean isUnreachable(Unit unit, List<? extends Tree> statements) {
        return onlyThrows(unit, statements)
            && UNREACHABLE.matcher(unit.text(statements.get(statements.size() - 1))).find();
    }

    /**
     * Reports whether a comparison chooses between its own operands, as in "if (x > best) best = x",
     * "if (x > limit) return limit" or "a > b ? a : b". Its outcome for equal operands makes no difference.
     */
    static boolean picksExtreme(Unit unit, TreePath comparison) {
        BinaryTree tree = (BinaryTree) comparison.getLeaf();
        List<String> operands = List.of(unit.text(tree.getLeftOperand()), unit.text(tree.getRightOperand()));
        TreePath user = comparison.getParentPath();
        while (user.getLeaf().getKind() == Tree.Kind.PARENTHESIZED) {
            user = user.getParentPath();
        }
        if (user.getLeaf() instanceof ConditionalExpressionTree) {
            ConditionalExpressionTree choice = (ConditionalExpressionTree) user.getLeaf();
            return operands.contains(unit.text(choice.getTrueExpression()))
                && operands.contains(unit.text(choice.getFalseExpression()));
        }
        if (!(user.getLeaf() instanceof IfTree)) {
            return false;
        }
        List<? extends Tree> statements = Syntax.statements(((IfTree) user.getLeaf()).getThenStatement());
        return statements.size() == 1 && takesOperand(unit, statements.get(0), operands);
    }

    private static boolean takesOperand(Unit unit, Tree statement, List<String> operands) {
        if (statement instanceof ReturnTree) {
            return operands.get(1).equals(unit.text(((ReturnTree) statement).getExpression()));
        }
        if (!(statement instanceof ExpressionStatementTree)) {
            return false;
        }
        Tree expression = ((ExpressionStatementTree) statement).getExpression();
        return expression instanceof AssignmentTree
            && operands.contains(unit.text(((AssignmentTree) expression).getVariable()))
            && operands.contains(unit.text(((AssignmentTree) expression).getExpression()));
    }
}
