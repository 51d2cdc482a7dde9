package vouchdriver;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The constructors, methods and fields that the host can call, each by its index.
 *
 * <p>Reflection lists them in any order, so they are sorted: an index must mean the same in every process.
 */
final class Api {
    private final List<Member> members = new ArrayList<>();
    private final List<Object> descriptions = new ArrayList<>();

    Member member(int id) {
        return members.get(id);
    }

    List<Object> descriptions() {
        return descriptions;
    }

    /** Adds the members of a class, and of the static classes in it. */
    void add(Class<?> type) {
        if (type.isEnum() || Throwable.class.isAssignableFrom(type)) {
            return;
        }
        Collection<Member> callable = callableMembers(type);
        boolean hasPublicMethods = hasPublicMethods(callable);
        for (Member member : callable) {
            ((AccessibleObject) member).setAccessible(true);
            Map<String, Object> description = describe(type, member);
            description.put("public", isOffered(type, member, hasPublicMethods));
            members.add(member);
            descriptions.add(description);
        }
        Map<String, Class<?>> nested = new TreeMap<>();
        for (Class<?> inner : type.getDeclaredClasses()) {
            if (Modifier.isStatic(inner.getModifiers())) {
                nested.put(inner.getName(), inner);
            }
        }
        for (Class<?> inner : nested.values()) {
            add(inner);
        }
    }

    private static Collection<Member> callableMembers(Class<?> type) {
        List<Member> all = new ArrayList<>(Arrays.asList(type.getDeclaredMethods()));
        if (!Modifier.isAbstract(type.getModifiers())) {
            all.addAll(Arrays.asList(type.getDeclaredConstructors()));
            all.addAll(Types.fields(type));
            for (Method inherited : type.getMethods()) {
                if (Types.isOwn(inherited.getDeclaringClass())) {
                    all.add(inherited);
                }
            }
        }
        Map<String, Member> sorted = new TreeMap<>();
        for (Member member : all) {
            boolean isWritten = !member.isSynthetic() && !Modifier.isAbstract(member.getModifiers());
            // No other language would agree on a hash code.
            if (isWritten && !member.getName().equals("hashCode")) {
                sorted.put(member.toString(), member);
            }
        }
        return sorted.values();
    }

    private static boolean hasPublicMethods(Collection<Member> members) {
        for (Member member : members) {
            boolean isPublic = Modifier.isPublic(member.getModifiers());
            if (member instanceof Method && isPublic && !member.getName().equals("main")) {
                return true;
            }
        }
        return false;
    }

    /** Reports whether a member is meant for callers. In a class with no public method, all but private ones are. */
    private static boolean isOffered(Class<?> type, Member member, boolean hasPublicMethods) {
        int modifiers = member.getModifiers();
        if (Modifier.isPrivate(modifiers) || Modifier.isPrivate(type.getModifiers())) {
            return false;
        }
        // The equals and toString that the compiler gives a record are final.
        boolean isGenerated = Types.isRecord(type) && member instanceof Method && Modifier.isFinal(modifiers);
        if (isGenerated && !isAccessor(type, member)) {
            return false;
        }
        return Modifier.isPublic(modifiers) || !hasPublicMethods || member instanceof Constructor;
    }

    /** Reports whether a member is the method that reads one of a record's components. */
    private static boolean isAccessor(Class<?> type, Member member) {
        return Types.isRecord(type) && member instanceof Method && Types.fieldNames(type).contains(member.getName());
    }

    private static Map<String, Object> describe(Class<?> type, Member member) {
        return Json.object(
            "role", roleOf(type, member),
            "class", type.getSimpleName(),
            "name", member instanceof Constructor ? type.getSimpleName() : member.getName(),
            "params", describeParameters(member),
            "stateless", Types.fields(type).isEmpty(),
            "result", type.getCanonicalName(),
            "typeArguments", type.getTypeParameters().length > 0 ? "<>" : "",
            "hasResult", hasResult(member),
            "resultBits", ResultBits.of(resultType(member)));
    }

    private static Type resultType(Member member) {
        if (member instanceof Method) {
            return ((Method) member).getGenericReturnType();
        }
        return member instanceof Field ? ((Field) member).getGenericType() : member.getDeclaringClass();
    }

    private static String roleOf(Class<?> type, Member member) {
        if (member instanceof Constructor) {
            return "constructor";
        }
        if (Modifier.isStatic(member.getModifiers())) {
            return "function";
        }
        return member instanceof Field || isAccessor(type, member) ? "field" : "method";
    }

    private static List<Object> describeParameters(Member member) {
        List<Object> described = new ArrayList<>();
        for (Parameter parameter : parametersOf(member)) {
            described.add(Json.object(
                "name", parameter.getName(),
                "type", Types.describe(parameter.getParameterizedType()),
                "variadic", parameter.isVarArgs(),
                "optional", parameter.isVarArgs()));
        }
        return described;
    }

    static Parameter[] parametersOf(Member member) {
        return member instanceof Executable ? ((Executable) member).getParameters() : new Parameter[0];
    }

    /** Reports whether a member is a method that is not void. */
    static boolean hasResult(Member member) {
        return member instanceof Method && ((Method) member).getReturnType() != void.class;
    }
}
