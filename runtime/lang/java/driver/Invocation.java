package vouchdriver;

import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;

/**
 * A place where the code calls a method or a constructor, or refers to one, with the
 * ways to change it. The rules for the world are written once against this class.
 */
abstract class Invocation {
    /** The name of every constructor. */
    static final String NEW = "new";

    static final String USES = " vouchdriver.Uses.";

    final Plan plan;
    final Unit unit;
    final ExecutableElement method;

    /** The class that declares the method. For the constructor of an anonymous class, it is the base class. */
    final TypeElement declaring;

    /** The qualified name of that class. */
    final String owner;

    final String name;

    /** The qualified name of each parameter's class, or "" if it has another kind of type. */
    final List<String> parameters = new ArrayList<>();

    Invocation(Plan plan, ExecutableElement method) {
        this.plan = plan;
        this.method = method;
        unit = plan.unit;
        boolean isConstructor = method.getKind() == ElementKind.CONSTRUCTOR;
        TypeElement type = (TypeElement) method.getEnclosingElement();
        if (isConstructor && type.getNestingKind() == NestingKind.ANONYMOUS) {
            type = (TypeElement) ((DeclaredType) type.getSuperclass()).asElement();
        }
        declaring = type;
        owner = type.getQualifiedName().toString();
        name = isConstructor ? NEW : method.getSimpleName().toString();
        for (VariableElement parameter : method.getParameters()) {
            parameters.add(Unit.className(parameter.asType()));
        }
    }

    final boolean isStatic() {
        return method.getModifiers().contains(Modifier.STATIC);
    }

    /** Returns a key such as "java.lang.System.getenv" or "java.util.Date.new". */
    final String fullName() {
        return owner + "." + name;
    }

    /** Reports whether the first parameter is of a class. */
    final boolean takesFirst(String className) {
        return !parameters.isEmpty() && parameters.get(0).equals(className);
    }

    /** Reports a use of what an argument names. */
    final void reportArgument(int index, String kind) {
        if (!wrapArgument(index, USES + "of(" + quote(kind) + ",")) {
            report(kind.equals("lookup") ? "network" : kind, "");
        }
    }

    /** Reports a use of what the receiver names. */
    final void reportReceiver(String kind) {
        if (!wrapReceiver(USES + "of(" + quote(kind) + ",")) {
            report(kind, "");
        }
    }

    /** Reports a use whose name does not depend on any value. */
    final void report(String kind, String useName) {
        String arguments = quote(kind) + "," + quote(useName);
        String probe = USES + "through(" + arguments + ",";
        if (!wrapReceiver(probe) && !precede(USES + "add(" + arguments + ")") && !parameters.isEmpty()) {
            wrapArgument(0, probe);
        }
    }

    private static String quote(String text) {
        return '"' + text + '"';
    }

    /** Returns the arguments as they are written, of which a method reference has none. */
    abstract List<? extends Tree> writtenArguments();

    // A probe is the text of a call up to its last argument. The methods that
    // return a boolean give false, and change nothing, if there is no place for it.

    abstract boolean wrapArgument(int index, String probe);

    abstract boolean wrapReceiver(String probe);

    abstract void wrapResult(String probe);

    /** Has a boolean expression evaluated before the call. */
    abstract boolean precede(String expression);

    /** Gives an argument to a call that has none, which chooses another overload. */
    abstract void supplyArgument(String expression);

    /** Calls the static method of the same name in another class. */
    abstract void redirect(String className);
}
