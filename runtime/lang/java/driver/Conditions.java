package vouchdriver;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;

/**
 * Gives each leaf of a condition a true and a false branch.
 *
 * <p>The compiler follows and, or and not to decide where a variable is assigned and where a pattern's
 * variable is in scope. Those operators therefore stay as they are wherever there is such a variable.
 */
final class Conditions {
    /** The innermost sites that are sure to have been taken when a condition is true, and when it is false. */
    static final class Outcomes {
        final int whenTrue;
        final int whenFalse;

        Outcomes(int whenTrue, int whenFalse) {
            this.whenTrue = whenTrue;
            this.whenFalse = whenFalse;
        }
    }

    private final Plan plan;
    private final Instrumenter scanner;
    private final OperatorProbes operators;

    Conditions(Plan plan, Instrumenter scanner, OperatorProbes operators) {
        this.plan = plan;
        this.scanner = scanner;
        this.operators = operators;
    }

    static boolean isChain(Tree tree) {
        return tree.getKind() == Tree.Kind.CONDITIONAL_AND || tree.getKind() == Tree.Kind.CONDITIONAL_OR;
    }

    /** Instruments a condition, which is null in a for loop that has none. */
    Outcomes instrument(Tree condition) {
        Outcomes unknown = new Outcomes(plan.parent, plan.parent);
        if (condition == null || plan.unit.isConstant(condition)) {
            return unknown;
        }
        Tree tree = Unit.withoutParentheses(condition);
        if (tree.getKind() == Tree.Kind.LOGICAL_COMPLEMENT) {
            Outcomes inner = instrument(((UnaryTree) tree).getExpression());
            return new Outcomes(inner.whenFalse, inner.whenTrue);
        }
        if (isChain(tree)) {
            return chain((BinaryTree) tree);
        }
        int mutantsBefore = plan.mutantCount;
        scanner.scan(tree, null);
        boolean hasOwnFlow = tree.getKind() == Tree.Kind.CONDITIONAL_EXPRESSION || Syntax.isSwitchExpression(tree);
        if (!plan.has(Plan.Level.BRANCHES) || hasOwnFlow && Syntax.hasAssignment(tree)) {
            return unknown;
        }
        if (tree.getKind() == Tree.Kind.INSTANCE_OF && Syntax.hasBinding(tree)) {
            return pattern(tree);
        }
        if (plan.mutantCount == mutantsBefore && plan.has(Plan.Level.MUTANTS)) {
            negate(tree, plan.addMutant(plan.unit.start(tree), "the condition is negated"));
        }
        Outcomes outcomes = new Outcomes(plan.addBranch(tree), plan.addBranch(tree));
        plan.wrap(tree, Plan.METER + "test(", "," + outcomes.whenTrue + ")");
        return outcomes;
    }

    private Outcomes chain(BinaryTree tree) {
        boolean isAnd = tree.getKind() == Tree.Kind.CONDITIONAL_AND;
        int enclosing = plan.parent;
        Outcomes left = instrument(tree.getLeftOperand());
        Outcomes right = left;
        boolean isRightDead = Boolean.valueOf(!isAnd).equals(plan.unit.valueOf(tree.getLeftOperand()));
        if (!isRightDead) {
            plan.parent = isAnd ? left.whenTrue : left.whenFalse;
            right = instrument(tree.getRightOperand());
            plan.parent = enclosing;
        }
        if (plan.has(Plan.Level.MUTANTS) && maySwap(tree)) {
            // By De Morgan's laws, negating the operands and the result turns each operator into the other.
            String text = isAnd ? Plan.change("&&", "||") : Plan.change("||", "&&");
            int mutant = plan.addMutant(operators.operatorOffset(tree), text);
            negate(tree.getLeftOperand(), mutant);
            negate(tree.getRightOperand(), mutant);
            negate(tree, mutant);
        }
        return isAnd ? new Outcomes(right.whenTrue, enclosing) : new Outcomes(enclosing, right.whenFalse);
    }

    private boolean maySwap(BinaryTree tree) {
        return !plan.unit.isConstant(tree.getLeftOperand())
            && !plan.unit.isConstant(tree.getRightOperand())
            && !Syntax.hasAssignment(tree)
            && !Syntax.hasBinding(tree);
    }

    private void negate(Tree tree, int mutant) {
        plan.wrap(tree, Plan.METER + "changeBoolean(", "," + mutant + ")");
    }

    /** Only "and" keeps a pattern's variables in scope, so the false branch is counted first and then taken back. */
    private Outcomes pattern(Tree tree) {
        int whenTrue = plan.addBranch(tree);
        if (Syntax.hasAssignment(tree)) {
            plan.wrap(tree, "(", "&&" + Plan.METER + "hit(" + whenTrue + "))");
            return new Outcomes(whenTrue, plan.parent);
        }
        int whenFalse = plan.addBranch(tree);
        String countFalse = Plan.METER + "hit(" + whenFalse + ")";
        plan.wrap(tree, "(" + countFalse + "&&", "&&" + Plan.METER + "matched(" + whenTrue + "))");
        return new Outcomes(whenTrue, whenFalse);
    }
}
