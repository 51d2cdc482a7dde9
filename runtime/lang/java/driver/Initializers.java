package vouchdriver;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Marks where the initialization of a class begins and ends, for {@link Meter#beginLoading}. */
final class Initializers {
    private final Plan plan;
    private final Unit unit;
    private final String begin;
    private final String end;

    /** The id tells the class from all others. */
    Initializers(Plan plan, int id) {
        this.plan = plan;
        unit = plan.unit;
        begin = Plan.METER + "beginLoading(" + id + ")";
        end = Plan.METER + "endLoading(" + id + ")";
    }

    void mark(ClassTree type) {
        List<Tree> members = new ArrayList<>();
        for (Tree member : type.getMembers()) {
            if (unit.isWritten(member) && runsAtLoading(member)) {
                members.add(member);
            }
        }
        if (members.isEmpty() || !unit.isWritten(type) || isImplicit(type)) {
            return;
        }
        int closingBrace = unit.end(type) - 1;
        int first = unit.start(members.get(0));
        if (type.getKind() == Tree.Kind.ENUM) {
            markEnum(members, closingBrace);
        } else if (type.getKind() == Tree.Kind.INTERFACE || type.getKind() == Tree.Kind.ANNOTATION_TYPE) {
            plan.edits.open(first, "boolean vouch$begin=" + begin + ";");
            plan.edits.close(closingBrace, "boolean vouch$end=" + end + ";");
        } else {
            plan.edits.open(first, "static{" + begin + ";}");
            plan.edits.close(closingBrace, "static{" + end + ";}");
        }
    }

    /** Reports whether a class is the one that the compiler puts around a file of bare methods, without braces. */
    private boolean isImplicit(ClassTree type) {
        return unit.end(type) == unit.end(type.getMembers().get(type.getMembers().size() - 1));
    }

    private boolean runsAtLoading(Tree member) {
        if (member instanceof BlockTree) {
            return ((BlockTree) member).isStatic();
        }
        if (!(member instanceof VariableTree)) {
            return false;
        }
        Tree initializer = ((VariableTree) member).getInitializer();
        Element field = unit.element(member);
        return initializer != null && field.getModifiers().contains(Modifier.STATIC) && !unit.isConstant(initializer);
    }

    /**
     * Nothing can come before an enum's members. So the beginning is marked in the first one's
     * arguments, if they run any code, and by an instance initializer, which precedes its constructor's body.
     */
    private void markEnum(List<Tree> members, int closingBrace) {
        Tree first = members.get(0);
        if (unit.element(first).getKind() == ElementKind.ENUM_CONSTANT) {
            markArguments((NewClassTree) ((VariableTree) first).getInitializer());
        } else {
            plan.edits.open(unit.start(first), "static{" + begin + ";}");
        }
        plan.edits.close(closingBrace, ";{" + begin + ";}static{" + end + ";}");
    }

    private void markArguments(NewClassTree creation) {
        for (Tree argument : creation.getArguments()) {
            if (Syntax.count(argument, "METHOD_INVOCATION") + Syntax.count(argument, "NEW_CLASS") > 0) {
                plan.wrap(argument, begin + "?(", "):" + anyValue(unit.type(argument)));
                return;
            }
        }
    }

    /** Returns an operand that leaves a conditional expression the type of its other one. */
    private static String anyValue(TypeMirror type) {
        if (type.getKind() == TypeKind.BOOLEAN) {
            return "false";
        }
        return type.getKind().isPrimitive() ? "(" + type + ")0" : "null";
    }
}
