package vouchdriver;

import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/**
 * A method reference. One such as {@code Files::exists} becomes a lambda, if a rule changes it. One such as
 * {@code file::exists} evaluates its object at once, which a lambda would not, so only that object gets a probe.
 */
final class MethodReference extends Invocation {
    /** Matches the compiler's names for the types that source code cannot spell. */
    private static final Pattern UNSPELLABLE = Pattern.compile("capture#|<anonymous|<any>|&|^\\?");

    private final MemberReferenceTree tree;
    private final Tree qualifier;
    private final boolean isBound;
    private final ExecutableType signature;

    // The parts of the lambda's body.
    private final List<String> arguments = new ArrayList<>();
    private String target;
    private String prologue = "";
    private String resultProbe = "";

    private boolean isChanged;

    MethodReference(Plan plan, ExecutableElement method, MemberReferenceTree tree, ExecutableType signature) {
        super(plan, method);
        this.tree = tree;
        this.signature = signature;
        qualifier = tree.getQualifierExpression();
        isBound = !unit.isTypeName(qualifier) && qualifier.getKind() != Tree.Kind.PARAMETERIZED_TYPE;
        for (int i = 0; i < signature.getParameterTypes().size(); i++) {
            arguments.add(parameterName(i));
        }
        target = takesReceiver() && !arguments.isEmpty() ? arguments.remove(0) : qualifier.toString();
    }

    private static String parameterName(int index) {
        return "vouch$" + index;
    }

    private boolean takesReceiver() {
        return !isBound && !isStatic() && !name.equals(NEW);
    }

    @Override
    List<? extends Tree> writtenArguments() {
        return List.of();
    }

    @Override
    boolean wrapArgument(int index, String probe) {
        if (isBound || index >= arguments.size()) {
            return false;
        }
        arguments.set(index, probe + arguments.get(index) + ")");
        isChanged = true;
        return true;
    }

    @Override
    boolean wrapReceiver(String probe) {
        if (isBound && !Syntax.isSuper(qualifier)) {
            plan.wrap(qualifier, probe, ")");
            return true;
        }
        if (!takesReceiver()) {
            return false;
        }
        target = probe + target + ")";
        isChanged = true;
        return true;
    }

    @Override
    void wrapResult(String probe) {
        resultProbe = probe;
        isChanged = true;
    }

    @Override
    boolean precede(String expression) {
        prologue += expression + ";";
        isChanged = true;
        return true;
    }

    @Override
    void supplyArgument(String expression) {
        arguments.add(expression);
        isChanged = true;
    }

    @Override
    void redirect(String className) {
        target = className;
        isChanged = true;
    }

    /** Puts the lambda in place of the reference, if there is a need for one. */
    void finish() {
        if (!isChanged || isBound && !Syntax.isSuper(qualifier)) {
            return;
        }
        String call = callee() + "(" + String.join(",", arguments) + ")";
        if (!resultProbe.isEmpty()) {
            call = resultProbe + call + ")";
        }
        String keyword = signature.getReturnType().getKind() == TypeKind.VOID ? "" : "return ";
        String lambda = "((" + lambdaParameters() + ")->{" + prologue + keyword + call + ";})";
        plan.edits.substitute(unit.start(tree), unit.end(tree), lambda);
    }

    private String callee() {
        if (!name.equals(NEW)) {
            return target + "." + name;
        }
        boolean needsDiamond = !declaring.getTypeParameters().isEmpty() && unit.isTypeName(qualifier);
        return "new " + target + (needsDiamond ? "<>" : "");
    }

    /** Gives the parameters their types if it can, since the compiler infers others from those of a reference. */
    private String lambdaParameters() {
        List<String> names = new ArrayList<>();
        List<String> typed = new ArrayList<>();
        boolean canSpell = true;
        for (TypeMirror type : signature.getParameterTypes()) {
            String parameter = parameterName(names.size());
            names.add(parameter);
            typed.add(type + " " + parameter);
            canSpell &= !UNSPELLABLE.matcher(type.toString()).find();
        }
        return String.join(",", canSpell ? typed : names);
    }
}
