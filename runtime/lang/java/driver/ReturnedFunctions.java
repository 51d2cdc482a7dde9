package vouchdriver;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The functions that methods return as one of the platform's functional interfaces.
 *
 * <p>The host sees each as an object with the method "call", whose class is named after the method that makes it.
 * Overloads that return the same type share one.
 */
final class ReturnedFunctions {
    /** How many functions in a row may return the next. With {@code T extends Supplier<T>} there is no last one. */
    private static final int MAX_DEPTH = 3;

    /** The call of the function that each maker returns. */
    private final Map<Callee, Callee> calls = new HashMap<>();

    /** The makers of each call's function. */
    private final Map<Callee, List<Callee>> makers = new HashMap<>();

    /** The calls, by their classes and the types of their functions. */
    private final Map<List<Object>, Callee> bySignature = new HashMap<>();

    /** The classes that have a static maker of each name. */
    private final Map<String, Set<Class<?>>> staticOwners = new HashMap<>();

    /** Notes the function that a callee returns. Returns its call, or null if there is none or it is not new. */
    Callee add(Callee maker) {
        if (!isMaker(maker) || depthOf(maker) == MAX_DEPTH) {
            return null;
        }
        if (Members.isStatic(maker.member)) {
            staticOwners.putIfAbsent(maker.name(), new HashSet<>());
            staticOwners.get(maker.name()).add(maker.owner);
        }
        Object scope = maker.form == Callee.Form.RETURNED ? maker : maker.owner;
        List<Object> signature =
            List.of(scope, maker.name(), Members.isStatic(maker.member), Descriptions.of(maker.unwrappedResult()));
        boolean isNew = !bySignature.containsKey(signature);
        if (isNew) {
            bySignature.put(signature, maker.callOfResult());
        }
        Callee call = bySignature.get(signature);
        calls.put(maker, call);
        makers.putIfAbsent(call, new ArrayList<>());
        makers.get(call).add(maker);
        return isNew ? call : null;
    }

    private int depthOf(Callee callee) {
        return callee.form == Callee.Form.RETURNED ? 1 + depthOf(makersOf(callee).get(0)) : 0;
    }

    private static boolean isMaker(Callee callee) {
        boolean isMethod = callee.member instanceof Method && !callee.isAccessor();
        return isMethod && !Members.isPrivate(callee.member) && Types.isFunction(Types.raw(callee.unwrappedResult()));
    }

    /** Returns the call of the function that a callee returns, or null. */
    Callee callOf(Callee maker) {
        return calls.get(maker);
    }

    List<Callee> makersOf(Callee call) {
        return makers.get(call);
    }

    /** Returns the project's method that a call goes back to, and any other callee as it is. */
    Callee originOf(Callee callee) {
        return callee.form == Callee.Form.RETURNED ? originOf(makersOf(callee).get(0)) : callee;
    }

    /** Returns the name of a callee's class. A static maker's own class is left out, unless that would be ambiguous. */
    String classOf(Callee callee) {
        if (callee.form != Callee.Form.RETURNED) {
            return Project.nameOf(callee.owner);
        }
        Callee maker = makersOf(callee).get(0);
        boolean isUnique = Members.isStatic(maker.member) && staticOwners.get(maker.name()).size() == 1;
        return (isUnique ? "" : classOf(maker) + ".") + maker.name() + "()";
    }
}
