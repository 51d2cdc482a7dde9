package vouchdriver;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.Modifier;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Plants the mutants of constants, statements and results. Those of operators are part of their probes. */
final class Mutants {
    /** Constants that stand for "no limit" and the like, to which one cannot usefully be added. */
    private static final Pattern EXTREME = Pattern.compile("M(AX|IN)_VALUE|INFINITY|NaN");

    /** The longest source text that the text of a mutant quotes. */
    private static final int MAX_QUOTED = 40;

    private final Plan plan;
    private final Unit unit;

    /** The local variables without an initializer, for which the compiler may need any one assignment. */
    private final Set<Element> uninitialized = new HashSet<>();

    Mutants(Plan plan) {
        this.plan = plan;
        unit = plan.unit;
    }

    void declareLocal(TreePath path) {
        VariableTree variable = (VariableTree) path.getLeaf();
        // The later cases of a switch can use a variable of an earlier one, without having run its initializer.
        if (variable.getInitializer() == null || path.getParentPath().getLeaf().getKind() == Tree.Kind.CASE) {
            uninitialized.add(unit.element(variable));
        }
    }

    /** Mutates a whole constant expression, so that a string in it remains the interned one. */
    void constant(TreePath path) {
        Tree tree = path.getLeaf();
        String word = changedAs(unit.type(tree));
        boolean isExempt = word == null
            || word.equals("Int") && mayBeNarrowed(path)
            || word.equals("Boolean") && decidesAssignment(path)
            || !word.equals("String") && EXTREME.matcher(unit.text(tree)).find();
        if (!isExempt && unit.isWritten(tree)) {
            change(tree, word, describeConstant(tree, word));
        }
    }

    /** Returns the word for a type in the names of Meter's methods that change a value, or null. */
    private static String changedAs(TypeMirror type) {
        if (Unit.isString(type)) {
            return "String";
        }
        return type.getKind() == TypeKind.CHAR ? null : Unit.word(type.getKind());
    }

    private void change(Tree tree, String word, String text) {
        plan.wrap(tree, Plan.METER + "change" + word + "(", "," + plan.addMutant(unit.start(tree), text) + ")");
    }

    private String describeConstant(Tree tree, String word) {
        String text = unit.text(tree);
        Object value = tree instanceof LiteralTree ? unit.valueOf(tree) : null;
        if (text.length() > MAX_QUOTED || text.contains("\n")) {
            return describeChange("the constant", word);
        }
        if (value instanceof Boolean) {
            return Plan.change(text, !(Boolean) value);
        }
        if (value instanceof Integer || value instanceof Long) {
            return Plan.change(text, ((Number) value).longValue() + 1);
        }
        if (value instanceof String) {
            return Plan.change(text, text.substring(0, text.length() - 1) + "X\"");
        }
        return describeChange("`" + text + "`", word);
    }

    private static String describeChange(String subject, String word) {
        switch (word) {
            case "Boolean":
                return subject + " is negated";
            case "String":
                return subject + " gets one more character";
            default:
                return subject + " is increased by one";
        }
    }

    /** Reports whether the compiler may rely on a boolean constant to know that a variable is assigned. */
    private static boolean decidesAssignment(TreePath path) {
        Tree user = path.getParentPath().getLeaf();
        return user.getKind() == Tree.Kind.CONDITIONAL_EXPRESSION && Syntax.hasAssignment(user);
    }

    /** Reports whether an int constant may become a byte, a short or a char, which only a constant can. */
    private boolean mayBeNarrowed(TreePath path) {
        TreePath user = path.getParentPath();
        Tree tree = user.getLeaf();
        switch (tree.getKind().name()) {
            case "PARENTHESIZED":
                return mayBeNarrowed(user);
            case "CONDITIONAL_EXPRESSION":
                return isNarrow(unit.type(tree))
                    || hasNarrowOperand((ConditionalExpressionTree) tree)
                    || mayBeNarrowed(user);
            case "CASE":
            case "YIELD":
                while (!Syntax.isSwitchExpression(user.getLeaf())) {
                    user = user.getParentPath();
                }
                return isNarrow(unit.type(user.getLeaf())) || mayBeNarrowed(user);
            case "VARIABLE":
                return isNarrow(unit.element(tree).asType());
            case "ASSIGNMENT":
                return isNarrow(unit.type(tree));
            case "NEW_ARRAY":
                return isNarrow(((ArrayType) unit.type(tree)).getComponentType());
            case "RETURN":
            case "LAMBDA_EXPRESSION":
                return isNarrow(resultType(user));
            default:
                return false;
        }
    }

    private boolean hasNarrowOperand(ConditionalExpressionTree choice) {
        return isNarrow(unit.type(choice.getTrueExpression())) || isNarrow(unit.type(choice.getFalseExpression()));
    }

    private static boolean isNarrow(TypeMirror type) {
        TypeKind kind = Unit.unboxed(type);
        return kind == TypeKind.BYTE || kind == TypeKind.SHORT || kind == TypeKind.CHAR || kind == TypeKind.NONE;
    }

    private static Tree enclosingFunction(TreePath path) {
        TreePath function = path;
        while (!(function.getLeaf() instanceof MethodTree || function.getLeaf() instanceof LambdaExpressionTree)) {
            function = function.getParentPath();
        }
        return function.getLeaf();
    }

    private TypeMirror resultType(TreePath path) {
        Tree function = enclosingFunction(path);
        if (function instanceof MethodTree) {
            return unit.type(((MethodTree) function).getReturnType());
        }
        return unit.resultOf((LambdaExpressionTree) function);
    }

    /** Lets a call or an assignment be left out, unless the compiler needs it. */
    void statement(ExpressionStatementTree statement) {
        Tree expression = statement.getExpression();
        int ownAssignments = 0;
        if (expression instanceof AssignmentTree) {
            Element target = unit.element(Unit.withoutParentheses(((AssignmentTree) expression).getVariable()));
            if (target != null && (uninitialized.contains(target) || target.getModifiers().contains(Modifier.FINAL))) {
                return;
            }
            ownAssignments = 1;
        }
        if (!Syntax.callsConstructor(statement) && Syntax.count(expression, "ASSIGNMENT") == ownAssignments) {
            int mutant = plan.addMutant(unit.start(statement), "the statement is left out");
            plan.wrap(statement, "{if(!" + Plan.METER + "isOn(" + mutant + "))", "}");
        }
    }

    /** Changes what a method returns. A lambda is left alone, since its results take part in inferring types. */
    void result(TreePath path) {
        ReturnTree statement = (ReturnTree) path.getLeaf();
        Tree value = statement.getExpression();
        boolean isExempt = value == null
            || value.getKind() == Tree.Kind.NULL_LITERAL
            || unit.text(value).equals("this")
            || !(enclosingFunction(path) instanceof MethodTree);
        if (isExempt) {
            return;
        }
        TypeMirror type = resultType(path);
        String word = changedAs(type);
        if (word != null) {
            change(value, word, describeChange("the result", word));
            return;
        }
        String replacement = type.getKind().isPrimitive() ? "0" : "null";
        if (!unit.text(value).equals(replacement)) {
            int mutant = plan.addMutant(unit.start(statement), "the result is replaced by `" + replacement + "`");
            plan.wrap(statement, "{if(" + Plan.METER + "isOn(" + mutant + "))return " + replacement + ";", "}");
        }
    }
}
