package vouchdriver;

import com.sun.source.tree.CaseTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Puts the probes of {@link Comparisons} into switches, and into calls of the platform's methods that compare. */
final class CallProbes {
    /** Methods that compare a string, a number or an enum's member with their first argument. */
    private static final Set<String> TESTS = Set.of(
        "equals", "equalsIgnoreCase", "contentEquals", "compareTo", "compareToIgnoreCase", "startsWith", "endsWith",
        "contains", "indexOf", "lastIndexOf", "split", "replace", "replaceAll", "replaceFirst");

    private static final Set<String> MAP_LOOKUPS = Set.of("get", "getOrDefault", "containsKey");
    private static final Set<String> COLLECTION_LOOKUPS = Set.of("contains", "indexOf", "lastIndexOf");

    /** Static methods that compare two numbers. */
    private static final Set<String> ORDERINGS = Set.of("min", "max", "compare");

    /** Keeps the cases of a switch within the 64 KB that a string constant may have. */
    private static final int MAX_CASES_LENGTH = 30_000;

    private final Plan plan;
    private final Unit unit;
    private final OperatorProbes operators;

    CallProbes(Plan plan, OperatorProbes operators) {
        this.plan = plan;
        this.operators = operators;
        unit = plan.unit;
    }

    void call(MethodInvocationTree call) {
        Element method = unit.element(call.getMethodSelect());
        if (method == null || method.getKind() != ElementKind.METHOD || call.getArguments().isEmpty()) {
            return;
        }
        String owner = Unit.className(method.getEnclosingElement().asType());
        Tree receiver = Syntax.receiver(call);
        if (!owner.startsWith("java.")) {
            return;
        }
        if (method.getModifiers().contains(Modifier.STATIC)) {
            staticCall(call, owner, (ExecutableElement) method);
        } else if (owner.equals("java.lang.Runtime") && Syntax.methodName(call).equals("halt")) {
            plan.wrap(call.getArguments().get(0), Plan.METER + "halting(", ")");
        } else if (receiver != null && compares(receiver, Syntax.methodName(call))) {
            pair(call, receiver, call.getArguments().get(0));
        }
    }

    private boolean compares(Tree receiver, String method) {
        TypeMirror type = unit.type(receiver);
        boolean isComparison = TESTS.contains(method) && OperatorProbes.isReported(type)
            || MAP_LOOKUPS.contains(method) && unit.isSubtype(type, "java.util.Map")
            || COLLECTION_LOOKUPS.contains(method) && unit.isSubtype(type, "java.util.Collection");
        return isComparison && !unit.text(receiver).endsWith("super");
    }

    private void staticCall(MethodInvocationTree call, String owner, ExecutableElement method) {
        String name = Syntax.methodName(call);
        List<? extends Tree> args = call.getArguments();
        if (owner.equals("java.lang.Math") && name.equals("abs")) {
            operators.checkOverflow(call, "MIN_VALUE");
        } else if (owner.equals("java.util.Objects") && name.equals("equals")) {
            TypeMirror left = unit.type(args.get(0));
            if (OperatorProbes.isReported(left) && !left.getKind().isPrimitive()) {
                pair(call, args.get(0), args.get(1));
            }
        } else if (owner.startsWith("java.lang.") && ORDERINGS.contains(name) && args.size() == 2) {
            numbers(call, method.getParameters().get(0).asType().getKind());
        }
    }

    /** Reports an argument together with the expression that is evaluated just before it. */
    private void pair(MethodInvocationTree call, Tree first, Tree argument) {
        String word = wordFor(unit.type(argument));
        if (word == null) {
            return;
        }
        // A name is repeated if it can be, since the message of a NullPointerException quotes it.
        String again = first.toString();
        if (!unit.isRepeatable(first)) {
            plan.wrap(first, Plan.COMPARISONS + "hold(", ")");
            again = Plan.COMPARISONS + "held()";
        }
        String probe = Plan.COMPARISONS + "against" + word + "(" + again + ",";
        plan.wrap(argument, probe, "," + plan.addComparison(call) + ")");
    }

    /** Returns the end of the name of the probe that keeps a type, or null if there is none. */
    private static String wordFor(TypeMirror type) {
        switch (type.getKind()) {
            case CHAR:
            case INT:
            case LONG:
                return Unit.word(type.getKind());
            case DECLARED:
                return OperatorProbes.isReported(type) ? "" : null;
            default:
                return null;
        }
    }

    /** Reports the two arguments of min, max or compare. The casts keep the overload that was chosen. */
    private void numbers(MethodInvocationTree call, TypeKind kind) {
        if (kind != TypeKind.INT && kind != TypeKind.LONG && kind != TypeKind.DOUBLE) {
            return;
        }
        String word = kind == TypeKind.DOUBLE ? "Double" : "Long";
        String probes = (kind == TypeKind.INT ? "(int)" : "") + Plan.COMPARISONS;
        String versus = probes + "versus" + word + "(" + Plan.COMPARISONS + "held" + word + "(),";
        plan.wrap(call.getArguments().get(0), probes + "hold" + word + "(", ")");
        plan.wrap(call.getArguments().get(1), versus, "," + plan.addComparison(call) + ")");
    }

    void selector(Tree selector, List<CaseTree> cases) {
        String word = wordFor(unit.type(selector));
        if (word == null || word.equals("Long")) {
            return;
        }
        List<Object> values = new ArrayList<>();
        int length = 0;
        for (CaseTree arm : cases) {
            for (Object label : Syntax.labels(arm)) {
                Object value = Operands.encode(valueOfLabel((Tree) label));
                length += Json.format(value).length();
                if (value != null && length < MAX_CASES_LENGTH) {
                    values.add(value);
                }
            }
        }
        // With its backslashes doubled, the JSON has nothing that Java reads as a Unicode escape.
        String literal = '"' + Json.format(values).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        String rest = "," + literal + "," + plan.addComparison(selector) + ")";
        plan.wrap(Unit.withoutParentheses(selector), Plan.COMPARISONS + "select" + word + "(", rest);
    }

    private Object valueOfLabel(Tree label) {
        Element named = unit.element(label);
        boolean isMember = named != null && named.getKind() == ElementKind.ENUM_CONSTANT;
        return isMember ? named.getSimpleName().toString() : unit.valueOf(label);
    }
}
