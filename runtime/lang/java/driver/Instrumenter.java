package vouchdriver;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.CatchTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.DoWhileLoopTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.tree.WhileLoopTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import vouchdriver.Plan.Level;

/**
 * Walks an analysed file and plans its probes, as edits of its text that are then compiled in its place.
 *
 * <p>A probe is a call around an expression, or a statement at the start of a block. No code is moved, and nothing
 * that has an effect is repeated, so the order of evaluation stays. The types decide which probe fits, and an
 * expression that none fits exactly is left alone. So is the inside of a constant expression. A tree is always
 * wrapped after its children have been scanned, as {@link Edits} requires.
 */
final class Instrumenter extends TreePathScanner<Void, Void> {
    private final Instrumentation whole;
    private final Plan plan;
    private final Unit unit;
    private final OperatorProbes operators;
    private final CallProbes calls;
    private final Conditions conditions;
    private final Mutants mutants;

    /** The parent for the statements after the one just scanned, if that is an if with only one way out. */
    private int continuation;

    Instrumenter(Instrumentation whole, Plan plan) {
        this.whole = whole;
        this.plan = plan;
        unit = plan.unit;
        operators = new OperatorProbes(plan);
        calls = new CallProbes(plan, operators);
        conditions = new Conditions(plan, this, operators);
        mutants = new Mutants(plan);
    }

    /** Scans a tree. Whatever that does to the plan's parent and level ends with the tree. */
    @Override
    public Void scan(Tree tree, Void unused) {
        if (tree == null || isLeftAlone(tree)) {
            return null;
        }
        int parent = plan.parent;
        Level level = plan.level;
        if (level == Level.MUTANTS && Idioms.isIncidental(unit, tree)) {
            plan.limitTo(Level.EXPRESSIONS);
        }
        if (tree instanceof ExpressionTree && unit.isConstant(tree)) {
            if (plan.has(Level.MUTANTS)) {
                mutants.constant(new TreePath(getCurrentPath(), tree));
            }
        } else if (tree.getKind() == Tree.Kind.SWITCH || Syntax.isSwitchExpression(tree)) {
            scanSwitch(tree);
        } else {
            super.scan(tree, unused);
            // These go in at every level, since the code behaves differently without them.
            whole.usesWorld |= WorldProbes.probe(plan, tree);
        }
        plan.parent = parent;
        plan.level = level;
        return null;
    }

    /** Assertions are switched off, and the rest never runs. */
    private static boolean isLeftAlone(Tree tree) {
        switch (tree.getKind()) {
            case ASSERT:
            case ANNOTATION:
            case TYPE_ANNOTATION:
            case IMPORT:
                return true;
            default:
                return false;
        }
    }

    private void scanUnder(int parent, Tree tree) {
        int enclosing = plan.parent;
        plan.parent = parent;
        scan(tree, null);
        plan.parent = enclosing;
    }

    /** Gives a tree no probes other than those for the world. */
    private void scanForWorld(Tree tree) {
        Level level = plan.level;
        plan.level = Level.NOTHING;
        scan(tree, null);
        plan.level = level;
    }

    @Override
    public Void visitClass(ClassTree tree, Void unused) {
        Level ofClass = plan.level;
        for (Tree member : tree.getMembers()) {
            plan.parent = Meter.NO_SITE;
            plan.level = ofClass;
            plan.limitTo(whole.levelOf(unit, member));
            if (member instanceof BlockTree && (whole.isProgram || !((BlockTree) member).isStatic())) {
                scanFunction(member, (BlockTree) member);
            } else {
                scan(member, null);
            }
        }
        if (ofClass != Level.NOTHING) {
            whole.addClass(plan, tree);
        }
        return null;
    }

    @Override
    public Void visitMethod(MethodTree tree, Void unused) {
        if (!unit.isWritten(tree.getBody())) {
            return null;
        }
        boolean isConstructor = tree.getReturnType() == null;
        if (isConstructor && parentTree().getKind() == Tree.Kind.ENUM && !whole.isProgram) {
            return scan(tree.getBody(), null); // it runs only while its class loads, so no input can enter it
        }
        scanFunction(isConstructor ? tree.getBody() : tree.getReturnType(), tree.getBody());
        return null;
    }

    private void scanFunction(Tree head, BlockTree body) {
        if (plan.level == Level.NOTHING) {
            scanForWorld(body);
            return;
        }
        int entry = plan.addEntry(head);
        scan(body, null);
        Tree first = body.getStatements().isEmpty() ? null : body.getStatements().get(0);
        if (unit.isWritten(first) && Syntax.callsConstructor(first)) {
            plan.edits.close(unit.end(first), Plan.hit(entry));
        } else {
            plan.edits.close(firstOffsetIn(body), Plan.hit(entry));
        }
    }

    /** Returns where the first statement of a block is, or would be. A static initializer begins before its brace. */
    private int firstOffsetIn(BlockTree block) {
        for (Tree statement : block.getStatements()) {
            if (unit.isWritten(statement)) {
                return unit.start(statement);
            }
        }
        return unit.end(block) - 1;
    }

    @Override
    public Void visitLambdaExpression(LambdaExpressionTree tree, Void unused) {
        if (tree.getBody() instanceof BlockTree) {
            scanFunction(tree, (BlockTree) tree.getBody());
            return null;
        }
        TypeKind result = unit.resultOf(tree).getKind();
        if (plan.level != Level.NOTHING && result != TypeKind.NONE) {
            int entry = plan.addEntry(tree);
            scan(tree.getBody(), null);
            plan.wrap(tree.getBody(), "{" + Plan.hit(entry) + (result == TypeKind.VOID ? "" : "return "), ";}");
        } else {
            scanForWorld(tree.getBody());
        }
        return null;
    }

    @Override
    public Void visitVariable(VariableTree tree, Void unused) {
        Element variable = unit.element(tree);
        if (variable != null && variable.getKind() == ElementKind.LOCAL_VARIABLE) {
            mutants.declareLocal(getCurrentPath());
        }
        boolean isConstant = variable instanceof VariableElement
            && ((VariableElement) variable).getConstantValue() != null;
        return isConstant ? null : scan(tree.getInitializer(), null);
    }

    @Override
    public Void visitBlock(BlockTree tree, Void unused) {
        scanStatements(tree.getStatements());
        return null;
    }

    private void scanStatements(List<? extends Tree> statements) {
        for (Tree statement : statements) {
            scan(statement, null);
            if (statement instanceof IfTree) {
                plan.parent = continuation;
            }
        }
    }

    @Override
    public Void visitIf(IfTree tree, Void unused) {
        Conditions.Outcomes outcomes = conditions.instrument(tree.getCondition());
        scanAlternatives(tree.getCondition(), outcomes, tree.getThenStatement(), tree.getElseStatement());
        boolean leavesWhenTrue = Syntax.endsInJump(tree.getThenStatement());
        continuation = leavesWhenTrue ? outcomes.whenFalse : plan.parent;
        return null;
    }

    @Override
    public Void visitConditionalExpression(ConditionalExpressionTree tree, Void unused) {
        Conditions.Outcomes outcomes = conditions.instrument(tree.getCondition());
        scanAlternatives(tree.getCondition(), outcomes, tree.getTrueExpression(), tree.getFalseExpression());
        return null;
    }

    /** Scans what follows each outcome of a condition, other than one that a constant rules out. */
    private void scanAlternatives(Tree condition, Conditions.Outcomes outcomes, Tree ifTrue, Tree ifFalse) {
        Object constant = unit.valueOf(condition);
        if (!Boolean.FALSE.equals(constant)) {
            scanAlternative(outcomes.whenTrue, ifTrue);
        }
        if (!Boolean.TRUE.equals(constant) && ifFalse != null) {
            scanAlternative(outcomes.whenFalse, ifFalse);
        }
    }

    private void scanAlternative(int branch, Tree tree) {
        if (branch != plan.parent && Idioms.isUnreachable(unit, Syntax.statements(tree))) {
            plan.markErrorPath(branch);
        }
        scanUnder(branch, tree);
    }

    @Override
    public Void visitWhileLoop(WhileLoopTree tree, Void unused) {
        scanLoopBody(conditions.instrument(tree.getCondition()).whenTrue, tree.getStatement());
        return null;
    }

    @Override
    public Void visitDoWhileLoop(DoWhileLoopTree tree, Void unused) {
        scanLoopBody(plan.parent, tree.getStatement());
        conditions.instrument(tree.getCondition());
        return null;
    }

    @Override
    public Void visitForLoop(ForLoopTree tree, Void unused) {
        scanHeader(tree.getInitializer());
        int whenTrue = conditions.instrument(tree.getCondition()).whenTrue;
        plan.parent = scanLoopBody(whenTrue, tree.getStatement());
        scanHeader(tree.getUpdate());
        return null;
    }

    /** Scans the statements in the parentheses of a for loop, where nothing but an expression can be put. */
    private void scanHeader(List<? extends StatementTree> statements) {
        for (Tree statement : statements) {
            boolean isExpression = statement instanceof ExpressionStatementTree;
            scan(isExpression ? ((ExpressionStatementTree) statement).getExpression() : statement, null);
        }
    }

    @Override
    public Void visitEnhancedForLoop(EnhancedForLoopTree tree, Void unused) {
        scan(tree.getExpression(), null);
        scanLoopBody(plan.parent, tree.getStatement());
        return null;
    }

    /** Gives a loop's body a branch, unless its condition has one that leads there. It returns that branch. */
    private int scanLoopBody(int whenTrue, StatementTree body) {
        if (whenTrue != plan.parent || !plan.has(Level.BRANCHES)) {
            scanUnder(whenTrue, body);
            return whenTrue;
        }
        int branch = plan.addBranch(body);
        scanUnder(branch, body);
        plan.wrap(body, "{" + Plan.hit(branch), "}");
        return branch;
    }

    @Override
    public Void visitCatch(CatchTree tree, Void unused) {
        if (!plan.has(Level.BRANCHES)) {
            return scan(tree.getBlock(), null);
        }
        int branch = plan.addBranch(tree);
        if (Idioms.onlyThrows(unit, tree.getBlock().getStatements())) {
            plan.markErrorPath(branch);
        }
        scanUnder(branch, tree.getBlock());
        plan.wrap(tree.getBlock(), "{" + Plan.hit(branch), "}");
        return null;
    }

    /** Scans a switch of either kind. The default scan visits the cases, and so keeps the path to them. */
    private void scanSwitch(Tree tree) {
        Tree selector = (Tree) Syntax.get(tree, "getExpression");
        List<CaseTree> cases = new ArrayList<>();
        for (Object arm : (List<?>) Syntax.get(tree, "getCases")) {
            cases.add((CaseTree) arm);
        }
        super.scan(tree, null);
        if (plan.has(Level.EXPRESSIONS) && !unit.isConstant(selector)) {
            calls.selector(selector, cases);
        }
        if (plan.has(Level.BRANCHES) && tree.getKind() == Tree.Kind.SWITCH && lacksDefault(selector, cases)) {
            String hit = Plan.hit(plan.addBranch(tree));
            boolean hasArrows = cases.get(0).getStatements() == null;
            // It goes first, where no other case can fall into it.
            plan.edits.open(unit.start(cases.get(0)), hasArrows ? "default->" + hit : "default:" + hit + "break;");
        }
    }

    /** Reports whether some value is sure to match no case. Those of an enum may all have one. */
    private boolean lacksDefault(Tree selector, List<CaseTree> cases) {
        for (CaseTree arm : cases) {
            List<?> labels = Syntax.labels(arm);
            if (labels.isEmpty() || !unit.isConstant((Tree) labels.get(0))) {
                return false;
            }
        }
        TypeMirror type = unit.type(selector);
        return !cases.isEmpty() && (Unit.unboxed(type).isPrimitive() || Unit.isString(type));
    }

    @Override
    public Void visitCase(CaseTree tree, Void unused) {
        scanForWorld((Tree) Syntax.get(tree, "getGuard"));
        Tree body = tree.getStatements() == null ? (Tree) Syntax.get(tree, "getBody") : null;
        List<? extends Tree> statements = body == null ? tree.getStatements() : List.of(body);
        // Nothing may come between two labels if either is a pattern.
        boolean isBareLabel = statements.isEmpty() && Syntax.labels(tree).isEmpty();
        if (!plan.has(Level.BRANCHES) || isBareLabel) {
            scanStatements(statements);
            return null;
        }
        int branch = plan.addBranch(tree);
        if (Idioms.isUnreachable(unit, body == null ? statements : Syntax.statements(body))) {
            plan.markErrorPath(branch);
        }
        plan.parent = branch;
        scanStatements(statements);
        if (statements.isEmpty()) {
            plan.edits.close(unit.end(tree), Plan.hit(branch));
        } else if (body == null) {
            plan.edits.open(unit.start(statements.get(0)), Plan.hit(branch));
        } else {
            boolean isValue = body instanceof ExpressionTree && Syntax.isSwitchExpression(parentTree());
            plan.edits.open(unit.start(body), "{" + Plan.hit(branch) + (isValue ? "yield " : ""));
            plan.edits.close(unit.end(tree), "}");
        }
        return null;
    }

    private Tree parentTree() {
        return getCurrentPath().getParentPath().getLeaf();
    }

    @Override
    public Void visitExpressionStatement(ExpressionStatementTree tree, Void unused) {
        scan(tree.getExpression(), null);
        if (plan.has(Level.MUTANTS) && unit.isWritten(tree)) {
            mutants.statement(tree);
        }
        return null;
    }

    @Override
    public Void visitReturn(ReturnTree tree, Void unused) {
        int mutantsBefore = plan.mutantCount;
        scan(tree.getExpression(), null);
        if (plan.has(Level.MUTANTS) && plan.mutantCount == mutantsBefore) {
            mutants.result(getCurrentPath());
        }
        return null;
    }

    @Override
    public Void visitNewArray(NewArrayTree tree, Void unused) {
        scan(tree.getInitializers(), null);
        plan.limitTo(Level.EXPRESSIONS); // an array that is a little too long seldom shows
        return scan(tree.getDimensions(), null);
    }

    @Override
    public Void visitBinary(BinaryTree tree, Void unused) {
        if (Conditions.isChain(tree)) {
            conditions.instrument(tree);
            return null;
        }
        super.visitBinary(tree, unused);
        if (plan.has(Level.EXPRESSIONS)) {
            operators.binary(getCurrentPath());
        }
        return null;
    }

    @Override
    public Void visitUnary(UnaryTree tree, Void unused) {
        super.visitUnary(tree, unused);
        if (plan.has(Level.EXPRESSIONS)) {
            operators.unary(tree);
        }
        return null;
    }

    @Override
    public Void visitCompoundAssignment(CompoundAssignmentTree tree, Void unused) {
        super.visitCompoundAssignment(tree, unused);
        if (plan.has(Level.EXPRESSIONS)) {
            operators.compoundAssignment(tree);
        }
        return null;
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
        super.visitMethodInvocation(tree, unused);
        if (plan.has(Level.EXPRESSIONS)) {
            calls.call(tree);
        }
        return null;
    }
}
