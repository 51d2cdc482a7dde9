package vouchdriver;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import java.util.List;
import java.util.Set;

/**
 * Answers questions about the shape of trees. The driver is compiled for Java 11,
 * so it knows the later kinds of tree by name, and reads them by reflection.
 */
final class Syntax {
    private static final Set<String> JUMPS = Set.of("RETURN", "THROW", "BREAK", "CONTINUE", "YIELD");

    private Syntax() {}

    static boolean isSwitchExpression(Tree tree) {
        return tree.getKind().name().equals("SWITCH_EXPRESSION");
    }

    /** Calls a getter of a tree, and returns null if this JDK does not have it. */
    static Object get(Tree tree, String getter) {
        try {
            return tree.getKind().asInterface().getMethod(getter).invoke(tree);
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    /** Returns the constants of a case, which has none if it is the default or a pattern. */
    static List<?> labels(CaseTree tree) {
        Object labels = get(tree, "getExpressions");
        if (labels != null) {
            return (List<?>) labels;
        }
        Object only = get(tree, "getExpression");
        return only == null ? List.of() : List.of(only);
    }

    static boolean hasAssignment(Tree tree) {
        return count(tree, "ASSIGNMENT") > 0;
    }

    /** Reports whether a tree declares a variable in a pattern, whose scope depends on the operators around it. */
    static boolean hasBinding(Tree tree) {
        return count(tree, "BINDING_PATTERN") > 0;
    }

    /** Counts the trees of a kind in a tree, other than those in the functions that it holds. */
    static int count(Tree tree, String kind) {
        int[] count = {0};
        new TreeScanner<Void, Void>() {
            @Override
            public Void scan(Tree node, Void unused) {
                if (node == null || node instanceof LambdaExpressionTree || node instanceof ClassTree) {
                    return null;
                }
                if (node.getKind().name().equals(kind)) {
                    count[0]++;
                }
                return super.scan(node, unused);
            }
        }.scan(tree, null);
        return count[0];
    }

    /** Returns the statements of a block, or else the tree alone. */
    static List<? extends Tree> statements(Tree tree) {
        return tree instanceof BlockTree ? ((BlockTree) tree).getStatements() : List.of(tree);
    }

    /** Reports whether the last thing in a statement is a return or another jump. */
    static boolean endsInJump(Tree statement) {
        List<? extends Tree> statements = statements(statement);
        return !statements.isEmpty() && JUMPS.contains(statements.get(statements.size() - 1).getKind().name());
    }

    static String methodName(MethodInvocationTree call) {
        Tree callee = call.getMethodSelect();
        return callee instanceof MemberSelectTree
            ? ((MemberSelectTree) callee).getIdentifier().toString()
            : callee.toString();
    }

    /** Returns what stands before the dot of a call, or null. */
    static Tree receiver(MethodInvocationTree call) {
        Tree callee = call.getMethodSelect();
        return callee instanceof MemberSelectTree ? ((MemberSelectTree) callee).getExpression() : null;
    }

    /** Reports whether what stands before a dot is super or Base.super, which is no value. */
    static boolean isSuper(Tree tree) {
        if (tree instanceof MemberSelectTree) {
            return ((MemberSelectTree) tree).getIdentifier().contentEquals("super");
        }
        return tree.getKind() == Tree.Kind.IDENTIFIER && tree.toString().equals("super");
    }

    /** Returns the call that a statement consists of, or null. */
    static MethodInvocationTree callOf(Tree statement) {
        if (!(statement instanceof ExpressionStatementTree)) {
            return null;
        }
        Tree expression = ((ExpressionStatementTree) statement).getExpression();
        return expression instanceof MethodInvocationTree ? (MethodInvocationTree) expression : null;
    }

    /** Reports whether a statement is this(...) or super(...), before which nothing may come. */
    static boolean callsConstructor(Tree statement) {
        MethodInvocationTree call = callOf(statement);
        return call != null && (methodName(call).equals("this") || methodName(call).equals("super"));
    }
}
