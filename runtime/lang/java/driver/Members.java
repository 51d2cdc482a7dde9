package vouchdriver;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the members of a class as its users see them.
 *
 * <p>Reflection lists them in any order, so they are sorted: an index must mean the same in every process.
 */
final class Members {
    /** The hooks for hashing, cloning and serialization, on which no other language would agree. */
    private static final Set<String> HOOKS = Set.of("hashCode/0", "clone/0", "finalize/0",
        "readObject/1", "writeObject/1", "readResolve/0", "writeReplace/0", "readExternal/1", "writeExternal/1");

    /** The methods that the compiler gives an enum. */
    private static final Set<String> OF_ENUMS = Set.of("values/0", "valueOf/1");

    private static final Map<Class<?>, List<Method>> METHODS = new ConcurrentHashMap<>();
    private static final Map<Class<?>, List<Constructor<?>>> USABLE = new ConcurrentHashMap<>();

    private Members() {}

    static boolean isPublic(Member member) {
        return Modifier.isPublic(member.getModifiers());
    }

    static boolean isPrivate(Member member) {
        return Modifier.isPrivate(member.getModifiers());
    }

    static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    static boolean isFinal(Member member) {
        return Modifier.isFinal(member.getModifiers());
    }

    static <T extends Member> List<T> sorted(List<T> members) {
        Map<String, T> sorted = new TreeMap<>();
        for (T member : members) {
            sorted.put(member.toString(), member);
        }
        return new ArrayList<>(sorted.values());
    }

    /** Returns the members that are listed with a class. */
    static List<Member> listed(Class<?> type) {
        List<Member> members = new ArrayList<>(constructors(type));
        members.addAll(constants(type));
        for (Method method : methods(type)) {
            // To describe an enum's method is to initialize the enum, which is only worth it if callers can reach that.
            boolean isHidden = isPrivate(method) || Project.isPrivate(type);
            if (!type.isEnum() || isStatic(method) || !isHidden) {
                members.add(method);
            }
        }
        for (Field field : Types.fields(type)) {
            boolean isEnumDetail = type.isEnum() && (!isPublic(field) || Project.isPrivate(type));
            if (!isEnumDetail && !Types.isRecord(type)) { // a record's accessors stand for its fields
                members.add(field);
            }
        }
        return sorted(members);
    }

    /** Returns the methods that a class declares, and the public ones that it inherits from the project's types. */
    static List<Method> methods(Class<?> type) {
        List<Method> methods = METHODS.get(type);
        if (methods == null) {
            methods = findMethods(type);
            METHODS.put(type, methods);
        }
        return methods;
    }

    private static List<Method> findMethods(Class<?> type) {
        List<Method> methods = new ArrayList<>();
        Set<List<Object>> signatures = new HashSet<>();
        for (Class<?> declaring : ancestry(type)) {
            for (Method method : sorted(Arrays.asList(declaring.getDeclaredMethods()))) {
                boolean belongs = declaring == type || isInherited(method, type);
                if (belongs && isWritten(method) && signatures.add(signature(method, type))) {
                    methods.add(method);
                }
            }
        }
        return sorted(methods);
    }

    /** Returns a class and those of its supertypes whose methods count, with a class before any interface. */
    static Set<Class<?>> ancestry(Class<?> type) {
        Set<Class<?>> ancestry = new LinkedHashSet<>();
        for (Class<?> c = type; c != null && Types.isOwn(c); c = c.getSuperclass()) {
            ancestry.add(c);
        }
        for (Class<?> c : new ArrayList<>(ancestry)) {
            addInterfaces(c, ancestry);
        }
        return ancestry;
    }

    private static void addInterfaces(Class<?> type, Set<Class<?>> found) {
        for (Class<?> parent : type.getInterfaces()) {
            boolean isOperator = parent == Comparable.class || parent == Iterable.class || Types.isFunction(parent);
            boolean counts = Types.isOwn(parent) || isOperator;
            if (counts && found.add(parent)) {
                addInterfaces(parent, found);
            }
        }
    }

    private static boolean isInherited(Method method, Class<?> heir) {
        Class<?> declaring = method.getDeclaringClass();
        if (!Types.isOwn(declaring)) {
            boolean isOpen = Modifier.isAbstract(method.getModifiers()) && Modifier.isAbstract(heir.getModifiers());
            return isOpen && !heir.isEnum() && !Callbacks.isOfObject(method);
        }
        if (!isPublic(method) || Project.has(heir) && !Project.has(declaring)) {
            return false;
        }
        // A static method is listed with its own class, unless users can only reach it through the heir.
        boolean isHiddenBase = !declaring.isInterface() && !Modifier.isPublic(declaring.getModifiers());
        return !isStatic(method) || isHiddenBase && Modifier.isPublic(heir.getModifiers());
    }

    private static boolean isWritten(Method method) {
        String key = method.getName() + "/" + method.getParameterCount();
        boolean isOfEnum = method.getDeclaringClass().isEnum() && OF_ENUMS.contains(key)
            && (method.getParameterCount() == 0 || method.getParameterTypes()[0] == String.class);
        // The equals and toString that the compiler gives a record are final.
        boolean isOfRecord = Types.isRecord(method.getDeclaringClass()) && isFinal(method)
            && Callbacks.isOfObject(method);
        return !method.isSynthetic() && !isOfEnum && !isOfRecord && (isStatic(method) || !HOOKS.contains(key));
    }

    /** Returns what a method has in common with those that it overrides. */
    private static List<Object> signature(Method method, Class<?> owner) {
        List<Object> signature = Json.list(method.getName());
        for (Type parameter : method.getGenericParameterTypes()) {
            signature.add(Types.raw(Generics.resolve(parameter, owner)));
        }
        return signature;
    }

    /** Returns the constructors that are not private, of a class that can be instantiated on its own. */
    static List<Constructor<?>> constructors(Class<?> type) {
        List<Constructor<?>> constructors = new ArrayList<>();
        boolean isInner = type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers());
        if (!Types.isConcrete(type) || isInner) {
            return constructors;
        }
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            // The constructor that the compiler gives a private class is private too.
            if (!constructor.isSynthetic() && (!isPrivate(constructor) || Modifier.isPrivate(type.getModifiers()))) {
                constructor.setAccessible(true);
                constructors.add(constructor);
            }
        }
        return sorted(constructors);
    }

    /** Returns the public constructors, or the others if the class gives its users no other way to make an object. */
    static List<Constructor<?>> usableConstructors(Class<?> type) {
        List<Constructor<?>> usable = USABLE.get(type);
        if (usable == null) {
            usable = findUsableConstructors(type);
            USABLE.put(type, usable);
        }
        return usable;
    }

    private static List<Constructor<?>> findUsableConstructors(Class<?> type) {
        List<Constructor<?>> all = constructors(type);
        List<Constructor<?>> usable = new ArrayList<>();
        for (Constructor<?> constructor : all) {
            if (isPublic(constructor)) {
                usable.add(constructor);
            }
        }
        return usable.isEmpty() && !isUsedFromOutside(type) && !hasPublicFactory(type) ? all : usable;
    }

    /** Returns the usable constructor without parameters, or null. */
    static Constructor<?> defaultConstructor(Class<?> type) {
        for (Constructor<?> constructor : usableConstructors(type)) {
            if (constructor.getParameterCount() == 0) {
                return constructor;
            }
        }
        return null;
    }

    /** Reports whether a class's users are in other packages, and see only what is public. */
    static boolean isUsedFromOutside(Class<?> type) {
        return !Project.has(type) || Project.isPackage() && Project.isExported(type);
    }

    private static boolean hasPublicFactory(Class<?> type) {
        for (Method method : methods(type)) {
            Class<?> result = method.getReturnType();
            boolean makesIt = result == type || result.getDeclaringClass() == type; // the latter is a builder
            if (isPublic(method) && isStatic(method) && makesIt) {
                return true;
            }
        }
        return false;
    }

    /** Returns the constants of a class that are objects of it, such as {@code Money.ZERO}. */
    static List<Field> constants(Class<?> type) {
        List<Field> constants = new ArrayList<>();
        if (Types.isPlainEnum(type)) {
            return constants; // they are given by name
        }
        for (Field field : type.getDeclaredFields()) {
            if (field.getType() == type && isPublic(field) && isStatic(field) && isFinal(field)) {
                constants.add(field);
            }
        }
        return sorted(constants);
    }
}
