package vouchdriver;

import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import java.util.List;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.TypeKind;

/** A call of a method, or an expression with new, which is changed in place. */
final class WrittenCall extends Invocation {
    private final Tree tree;

    /** What stands before the parentheses. */
    private final Tree head;

    /** What stands before the dot, or null. */
    private final Tree qualifier;

    private final List<? extends Tree> arguments;

    WrittenCall(Plan plan, ExecutableElement method, MethodInvocationTree call) {
        super(plan, method);
        tree = call;
        head = call.getMethodSelect();
        qualifier = Syntax.receiver(call);
        arguments = call.getArguments();
    }

    WrittenCall(Plan plan, ExecutableElement method, NewClassTree creation) {
        super(plan, method);
        tree = creation;
        head = creation.getIdentifier();
        qualifier = null;
        arguments = creation.getArguments();
    }

    /** Reports whether this is super(...), which is no expression. */
    private boolean callsBaseConstructor() {
        return name.equals(NEW) && tree instanceof MethodInvocationTree;
    }

    @Override
    List<? extends Tree> writtenArguments() {
        return arguments;
    }

    @Override
    boolean wrapArgument(int index, String probe) {
        if (index >= arguments.size()) {
            return false;
        }
        plan.wrap(arguments.get(index), probe, ")");
        return true;
    }

    @Override
    boolean wrapReceiver(String probe) {
        if (qualifier == null || isStatic() || name.equals(NEW) || Syntax.isSuper(qualifier)) {
            return false;
        }
        plan.wrap(qualifier, probe, ")");
        return true;
    }

    @Override
    void wrapResult(String probe) {
        if (!callsBaseConstructor()) {
            plan.wrap(tree, probe, ")");
        }
    }

    @Override
    boolean precede(String expression) {
        if (callsBaseConstructor()) {
            return false;
        }
        if (unit.type(tree).getKind() == TypeKind.VOID) {
            // Such a call is a statement. With an else of its own, the if cannot take that of another.
            plan.edits.open(unit.start(tree), " if(!" + expression + ");else ");
        } else {
            wrapResult(USES + "then(" + expression + ",");
        }
        return true;
    }

    @Override
    void supplyArgument(String expression) {
        plan.edits.close(unit.source.indexOf('(', unit.end(head)) + 1, expression);
    }

    @Override
    void redirect(String className) {
        if (qualifier == null || unit.isTypeName(qualifier)) {
            plan.edits.substitute(unit.start(head), unit.end(head), className + "." + name);
        } else {
            plan.wrap(qualifier, USES + "<" + className + ">instead(", ")");
        }
    }
}
