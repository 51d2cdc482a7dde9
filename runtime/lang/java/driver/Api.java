package vouchdriver;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The constructors, methods and fields that the host can call, each by its index.
 *
 * <p>They are those of the classes in the side's files. After them come, as not public, those of the project's
 * other classes that any listed signature names, and of the classes that implement or make those. The calls of
 * returned functions come last.
 */
final class Api {
    private final List<Callee> callees = new ArrayList<>();
    private final Set<Class<?>> classes = new LinkedHashSet<>();
    private final ReturnedFunctions functions = new ReturnedFunctions();

    /** The project's classes that have names, listed or not. */
    private final List<Class<?>> all = new ArrayList<>();

    /** The classes of the side's own files. */
    private final Set<Class<?>> offered = new HashSet<>();

    /** The classes that some callee other than a constructor returns. */
    private final Set<Class<?>> made = new HashSet<>();

    /** The classes that have a public method, so that their other members are not meant for callers. */
    private final Set<Class<?>> withPublicMethods = new HashSet<>();

    private final Set<String> errors = new LinkedHashSet<>();

    /** Whether the side is a package with public classes, which are then all that it exports. */
    private boolean hasExports;

    /** How many callees have had the classes in their signatures listed. */
    private int followed;

    Callee callee(int id) {
        return callees.get(id);
    }

    /** Returns the call of the function that a callee returns, or null. */
    Callee callOf(Callee maker) {
        return functions.callOf(maker);
    }

    /** Finds the callees. */
    void load(ClassLoader loader) throws ClassNotFoundException {
        for (String name : Project.allClasses()) {
            collectWithNested(Class.forName(name, false, loader), all);
        }
        for (Class<?> type : all) {
            Project.addImplementation(type);
        }
        for (String name : Project.offeredClasses()) {
            addWithNested(Class.forName(name, false, loader));
        }
        offered.addAll(classes);
        for (Class<?> type : offered) {
            hasExports |= Project.isPackage() && Project.isExported(type);
        }
        followSignatures();
        for (Class<?> type : all) {
            addIfMaker(type);
        }
        followSignatures();
        Project.tellApart(classes);
        addReturnedFunctions();
        for (Class<?> type : all) {
            if (Throwable.class.isAssignableFrom(type) && Failure.canBeCaught(type)) {
                errors.add(Project.nameOf(type));
            }
        }
    }

    /** Runs the static initializers, which would otherwise use the world of whichever input first needs them. */
    void initializeClasses() throws ClassNotFoundException {
        for (Class<?> type : all) {
            try {
                Class.forName(type.getName(), true, type.getClassLoader());
            } catch (Error e) {
                // The calls that need the class fail. The host may start another process with the variables it lacks.
                e.printStackTrace();
            }
        }
    }

    /** Lists the call of each function that a callee returns, which may itself return one. */
    private void addReturnedFunctions() {
        for (int i = 0; i < callees.size(); i++) {
            Callee call = functions.add(callees.get(i));
            if (call != null) {
                add(call);
            }
        }
    }

    private static void collectWithNested(Class<?> type, List<Class<?>> found) {
        found.add(type);
        Map<String, Class<?>> nested = new TreeMap<>();
        for (Class<?> inner : type.getDeclaredClasses()) {
            nested.put(inner.getName(), inner);
        }
        for (Class<?> inner : nested.values()) {
            collectWithNested(inner, found);
        }
    }

    private void addWithNested(Class<?> type) {
        List<Class<?>> found = new ArrayList<>();
        collectWithNested(type, found);
        for (Class<?> each : found) {
            add(each);
        }
    }

    private void add(Class<?> type) {
        if (!classes.add(type) || Throwable.class.isAssignableFrom(type) || type.isAnnotation()) {
            return;
        }
        for (Member member : Members.listed(type)) {
            Callee callee = Callee.of(type, member);
            add(callee);
            boolean isMethod = member instanceof Method && !callee.isAccessor();
            if (isMethod && Members.isPublic(member) && !member.getName().equals("main")) {
                withPublicMethods.add(type);
            }
        }
        for (Field field : Types.fields(type)) {
            if (!type.isEnum() && Recipe.isWritable(field, type)) {
                add(Callee.setterOf(type, field));
            }
        }
    }

    private void add(Callee callee) {
        callees.add(callee);
        if (!callee.isConstructor() && !Members.isPrivate(callee.member)) {
            made.add(callee.makes());
        }
    }

    private void followSignatures() {
        for (; followed < callees.size(); followed++) {
            Callee callee = callees.get(followed);
            if (Members.isPrivate(callee.member)) {
                continue;
            }
            follow(callee.resultType);
            for (Type parameter : callee.parameterTypes) {
                follow(parameter);
            }
        }
    }

    /** Lists the project's classes that a type names, and those that implement them. */
    private void follow(Type type) {
        Class<?> raw = Types.raw(type);
        if (raw.isArray()) {
            follow(Types.argument(type, 0));
            return;
        }
        if (Project.has(raw)) {
            add(raw);
        }
        for (Class<?> implementation : Project.visibleImplementations(raw)) {
            add(implementation);
        }
        if (type instanceof ParameterizedType) {
            for (Type argument : ((ParameterizedType) type).getActualTypeArguments()) {
                follow(argument);
            }
        }
    }

    /** Lists a class if it has a static method that makes a listed one, or is the builder that is nested in that. */
    private void addIfMaker(Class<?> type) {
        if (classes.contains(type) || Project.isPrivate(type)) {
            return;
        }
        for (Method method : Members.methods(type)) {
            Class<?> result = Members.isPublic(method) ? Callee.of(type, method).makes() : null;
            if (classes.contains(result) && (Members.isStatic(method) || result == type.getDeclaringClass())) {
                add(type);
                return;
            }
        }
    }

    /** Returns the API as the host reads it. */
    Map<String, Object> describe() {
        List<Object> callables = new ArrayList<>();
        for (Callee callee : callees) {
            callables.add(Listing.of(callee, isPublic(callee), functions));
        }
        return Json.object("callables", callables, "errors", new ArrayList<>(errors));
    }

    /** Reports whether a callee is meant for callers. In a class with no public method, all but private ones are. */
    private boolean isPublic(Callee callee) {
        if (callee.form == Callee.Form.RETURNED) {
            return isAnyPublic(functions.makersOf(callee));
        }
        Class<?> owner = callee.owner;
        Member member = callee.member;
        if (!offered.contains(owner) || Members.isPrivate(member) || Project.isPrivate(owner) || isImplied(callee)) {
            return false;
        }
        if (hasExports) {
            return Project.isExported(owner) && Members.isPublic(member);
        }
        if (member instanceof Constructor) {
            return Members.usableConstructors(owner).contains(member);
        }
        return Members.isPublic(member) || !withPublicMethods.contains(owner);
    }

    private boolean isAnyPublic(List<Callee> makers) {
        for (Callee maker : makers) {
            if (isPublic(maker)) {
                return true;
            }
        }
        return false;
    }

    /** Reports whether a callee has no code of its own that a port would have to match. */
    private boolean isImplied(Callee callee) {
        Member member = callee.member;
        if (member instanceof Field) {
            return Members.isStatic(member); // a constant is listed only as a way to get an object
        }
        // An abstract method is for callers to implement, unless the project gives them objects that have it.
        return callee.isAbstract() && !hasObjects(callee.owner);
    }

    private boolean hasObjects(Class<?> type) {
        return type.isEnum() || made.contains(type) || !Project.visibleImplementations(type).isEmpty();
    }
}
