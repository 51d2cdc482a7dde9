package vouchdriver;

import static vouchdriver.Comparisons.EQUAL;
import static vouchdriver.Comparisons.GREATER;
import static vouchdriver.Comparisons.LESS;
import static vouchdriver.Comparisons.UNORDERED;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.util.TreePath;
import java.util.List;
import java.util.Map;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Turns operators into calls of {@link Arithmetic} and {@link Comparisons}, once their operands are instrumented. */
final class OperatorProbes {
    private static final Map<Tree.Kind, Character> ARITHMETIC = Map.of(
        Tree.Kind.PLUS, '+',
        Tree.Kind.MINUS, '-',
        Tree.Kind.MULTIPLY, '*',
        Tree.Kind.DIVIDE, '/',
        Tree.Kind.REMAINDER, '%',
        Tree.Kind.LEFT_SHIFT, '<');

    private static final Map<Tree.Kind, Character> ASSIGNMENTS = Map.of(
        Tree.Kind.PLUS_ASSIGNMENT, '+',
        Tree.Kind.MINUS_ASSIGNMENT, '-',
        Tree.Kind.MULTIPLY_ASSIGNMENT, '*',
        Tree.Kind.LEFT_SHIFT_ASSIGNMENT, '<');

    private static final Map<Tree.Kind, Integer> RELATIONS = Map.of(
        Tree.Kind.LESS_THAN, LESS,
        Tree.Kind.LESS_THAN_EQUAL, LESS | EQUAL,
        Tree.Kind.GREATER_THAN, GREATER,
        Tree.Kind.GREATER_THAN_EQUAL, GREATER | EQUAL,
        Tree.Kind.EQUAL_TO, EQUAL,
        Tree.Kind.NOT_EQUAL_TO, LESS | GREATER | UNORDERED);

    private static final Map<Integer, String> SPELLINGS = Map.of(
        LESS, "<",
        LESS | EQUAL, "<=",
        GREATER, ">",
        GREATER | EQUAL, ">=",
        EQUAL, "==",
        LESS | GREATER | UNORDERED, "!=");

    /** The limit of its type that each operator with one operand gives when it overflows. */
    private static final Map<Tree.Kind, String> WRAPPED = Map.of(
        Tree.Kind.POSTFIX_INCREMENT, "MAX_VALUE",
        Tree.Kind.PREFIX_INCREMENT, "MIN_VALUE",
        Tree.Kind.POSTFIX_DECREMENT, "MIN_VALUE",
        Tree.Kind.PREFIX_DECREMENT, "MAX_VALUE",
        Tree.Kind.UNARY_MINUS, "MIN_VALUE");

    private final Plan plan;
    private final Unit unit;

    OperatorProbes(Plan plan) {
        this.plan = plan;
        unit = plan.unit;
    }

    void binary(TreePath path) {
        BinaryTree tree = (BinaryTree) path.getLeaf();
        // As an argument, a switch would convert each of its results to the parameter's type and not to its own.
        boolean hasSwitch = Syntax.isSwitchExpression(Unit.withoutParentheses(tree.getLeftOperand()))
            || Syntax.isSwitchExpression(Unit.withoutParentheses(tree.getRightOperand()));
        if (hasSwitch) {
            return;
        }
        if (ARITHMETIC.containsKey(tree.getKind())) {
            arithmetic(tree, ARITHMETIC.get(tree.getKind()));
        } else if (RELATIONS.containsKey(tree.getKind())) {
            comparison(path, RELATIONS.get(tree.getKind()));
        }
    }

    private void arithmetic(BinaryTree tree, char operator) {
        TypeKind kind = unit.type(tree).getKind();
        boolean isShift = operator == '<';
        boolean isShiftByLong = isShift && Unit.unboxed(unit.type(tree.getRightOperand())) == TypeKind.LONG;
        if (!kind.isPrimitive() || isShiftByLong && kind == TypeKind.INT) {
            return;
        }
        String text = Plan.change(operator, Arithmetic.mutated(operator));
        int mutant = isShift || isByOne(tree) ? Meter.NO_SITE : plan.addMutant(operatorOffset(tree), text);
        boolean mayOverflow = isInteger(kind) && operator != '/' && operator != '%';
        if (mayOverflow || mutant != Meter.NO_SITE) {
            replace(tree, Plan.ARITHMETIC + "of" + Unit.word(kind), "'" + operator + "'", "" + mutant);
        }
    }

    /** Reports whether a tree multiplies or divides by one, as in n * 1.0, for which either operator will do. */
    private boolean isByOne(BinaryTree tree) {
        Object right = unit.valueOf(tree.getRightOperand());
        boolean isProduct = tree.getKind() == Tree.Kind.MULTIPLY || tree.getKind() == Tree.Kind.DIVIDE;
        return isProduct && right instanceof Number && ((Number) right).doubleValue() == 1;
    }

    private void comparison(TreePath path, int relation) {
        BinaryTree tree = (BinaryTree) path.getLeaf();
        String word = comparedAs(tree);
        String text = Plan.change(SPELLINGS.get(relation), SPELLINGS.get(Comparisons.mutated(relation)));
        if (word != null) {
            int site = plan.addComparison(tree);
            boolean isPointless = !isEquality(tree) && Idioms.picksExtreme(unit, path);
            int mutant = isPointless ? Meter.NO_SITE : plan.addMutant(operatorOffset(tree), text);
            replace(tree, Plan.COMPARISONS + "of" + word, "" + relation, site + "," + mutant);
        } else if (isEquality(tree) && plan.has(Plan.Level.MUTANTS)) {
            plan.wrap(tree, Plan.METER + "changeBoolean(", "," + plan.addMutant(operatorOffset(tree), text) + ")");
        }
    }

    private static boolean isEquality(BinaryTree tree) {
        return tree.getKind() == Tree.Kind.EQUAL_TO || tree.getKind() == Tree.Kind.NOT_EQUAL_TO;
    }

    /** Returns the word for the type in which two operands are compared, or null if they are not reported. */
    private String comparedAs(BinaryTree tree) {
        TypeMirror left = unit.type(tree.getLeftOperand());
        TypeMirror right = unit.type(tree.getRightOperand());
        if (isEquality(tree) && !left.getKind().isPrimitive() && !right.getKind().isPrimitive()) {
            return isReported(left) && isReported(right) ? "Object" : null; // boxes too are compared by identity
        }
        List<TypeKind> kinds = List.of(Unit.unboxed(left), Unit.unboxed(right));
        if (!kinds.get(0).isPrimitive() || !kinds.get(1).isPrimitive() || kinds.contains(TypeKind.BOOLEAN)) {
            return null;
        }
        if (kinds.contains(TypeKind.DOUBLE)) {
            return "Double";
        }
        if (kinds.contains(TypeKind.FLOAT)) {
            return "Float";
        }
        return kinds.equals(List.of(TypeKind.CHAR, TypeKind.CHAR)) ? "Char" : "Long";
    }

    /** Reports whether the values of a type can be reported as operands. */
    static boolean isReported(TypeMirror type) {
        boolean isNumber = Unit.unboxed(type).isPrimitive() && Unit.unboxed(type) != TypeKind.BOOLEAN;
        return isNumber || Unit.isString(type) || Unit.isEnum(type) || Unit.className(type).startsWith("java.math.Big");
    }

    /** Turns "left op right" into "method(left, operator, right, rest)". */
    private void replace(BinaryTree tree, String method, String operator, String rest) {
        plan.edits.replace(unit.end(tree.getLeftOperand()), unit.start(tree.getRightOperand()), "," + operator + ",");
        plan.wrap(tree, method + "(", "," + rest + ")");
    }

    /** Returns an offset on the line of an operator, if no comment precedes it. */
    int operatorOffset(BinaryTree tree) {
        int offset = unit.end(tree.getLeftOperand());
        while (Character.isWhitespace(unit.source.charAt(offset))) {
            offset++;
        }
        return offset;
    }

    /** Leaves the assignment itself, with its hidden cast, to the compiler: "x += operandOfInt(x, '+', y)". */
    void compoundAssignment(CompoundAssignmentTree tree) {
        Character operator = ASSIGNMENTS.get(tree.getKind());
        TypeKind target = unit.type(tree.getVariable()).getKind();
        TypeKind operand = Unit.unboxed(unit.type(tree.getExpression()));
        boolean isWhole = isInteger(operand) || operand == TypeKind.CHAR;
        if (operator == null || !isInteger(target) || !isWhole || !unit.isRepeatable(tree.getVariable())) {
            return;
        }
        int mutant = Meter.NO_SITE;
        if (operator == '+' || operator == '-') {
            mutant = plan.addMutant(unit.start(tree), Plan.change(operator + "=", Arithmetic.mutated(operator) + "="));
        }
        String call = Plan.ARITHMETIC + "operandOf" + Unit.word(target) + "(" + tree.getVariable();
        plan.wrap(tree.getExpression(), call + ",'" + operator + "',", "," + mutant + ")");
    }

    void unary(UnaryTree tree) {
        // The value of ++ on a box is a box, so it is the operand's type that must be primitive.
        if (WRAPPED.containsKey(tree.getKind()) && isInteger(unit.type(tree.getExpression()).getKind())) {
            checkOverflow(tree, WRAPPED.get(tree.getKind()));
        }
    }

    /** Notes an overflow whenever an integer expression gives MIN_VALUE, or MAX_VALUE, of its type. */
    void checkOverflow(Tree tree, String limit) {
        TypeKind kind = unit.type(tree).getKind();
        if (!isInteger(kind)) {
            return;
        }
        boolean isMinimum = limit.equals("MIN_VALUE");
        // These are spelled out because the code may have its own Integer, or a variable called java.
        String ofInt = String.valueOf(isMinimum ? Integer.MIN_VALUE : Integer.MAX_VALUE);
        String ofLong = (isMinimum ? Long.MIN_VALUE : Long.MAX_VALUE) + "L";
        String wrapped = kind == TypeKind.INT ? ofInt : ofLong;
        plan.wrap(tree, Plan.ARITHMETIC + "check" + Unit.word(kind) + "(", "," + wrapped + ")");
    }

    private static boolean isInteger(TypeKind kind) {
        return kind == TypeKind.INT || kind == TypeKind.LONG;
    }
}
