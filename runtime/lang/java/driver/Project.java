package vouchdriver;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The classes that have been compiled from the project's sources, with their files and the names that they go by. */
final class Project {
    /** The file of each top-level class, by the class's full name. */
    private static final Map<String, String> FILES = new LinkedHashMap<>();

    /** The top-level classes of the side's own files. The others are only needed by those. */
    private static final List<String> OFFERED = new ArrayList<>();

    /** The names of the nested classes whose simple names are not theirs alone. */
    private static final Map<Class<?>, String> QUALIFIED = new HashMap<>();

    /** The project's classes that implement each interface or abstract class which is not the platform's. */
    private static final Map<Class<?>, Set<Class<?>>> IMPLEMENTATIONS = new HashMap<>();

    private static boolean isPackage;
    private static boolean usesWorld;

    private Project() {}

    /** Reads the list of classes that vouch has made of the report of {@link Build}. */
    static void read(String listFile) throws IOException {
        Map<String, Object> list = Json.asObject(Json.parse(Files.readString(Path.of(listFile))));
        isPackage = Boolean.TRUE.equals(list.get("isPackage"));
        usesWorld = Boolean.TRUE.equals(list.get("usesWorld"));
        for (Object item : Json.asList(list.get("classes"))) {
            Map<String, Object> entry = Json.asObject(item);
            String name = (String) entry.get("name");
            FILES.put(name, (String) entry.get("file"));
            if (Boolean.TRUE.equals(entry.get("isOffered"))) {
                OFFERED.add(name);
            }
        }
    }

    /** Reports whether the side is a whole package, and not some files. */
    static boolean isPackage() {
        return isPackage;
    }

    /** Reports whether the project's code has any call that uses the world. */
    static boolean usesWorld() {
        return usesWorld;
    }

    static List<String> offeredClasses() {
        return OFFERED;
    }

    static Collection<String> allClasses() {
        return FILES.keySet();
    }

    /** Reports whether a class is the project's, and not a library's or the platform's. */
    static boolean has(Class<?> type) {
        return fileOf(type) != null;
    }

    /** Returns the file of one of the project's classes, and null for another. */
    static String fileOf(Class<?> type) {
        return Types.isOwn(type) ? FILES.get(type.getNestHost().getName()) : null;
    }

    /** Returns the folder of one of the project's classes. */
    static String folderOf(Class<?> type) {
        String file = fileOf(type);
        int slash = file.lastIndexOf('/');
        return slash < 0 ? "." : file.substring(0, slash);
    }

    /** Reports whether a class is meant for other projects: it is public, and in no internal package. */
    static boolean isExported(Class<?> type) {
        for (Class<?> c = type; c != null; c = c.getDeclaringClass()) {
            if (!Modifier.isPublic(c.getModifiers())) {
                return false;
            }
        }
        String segments = "." + type.getPackageName() + ".";
        return !segments.contains(".internal.") && !segments.contains(".impl.");
    }

    /** Reports whether a class is private, or in one that is. */
    static boolean isPrivate(Class<?> type) {
        return type != null && (Modifier.isPrivate(type.getModifiers()) || isPrivate(type.getDeclaringClass()));
    }

    /** Notes what one of the project's classes implements, if it can have objects. */
    static void addImplementation(Class<?> type) {
        if (!Types.isConcrete(type) && !type.isEnum()) {
            return;
        }
        for (Class<?> base : Members.ancestry(type)) {
            boolean isAbstract = Types.isOwn(base) && !base.isEnum() && Modifier.isAbstract(base.getModifiers());
            if (isAbstract && !wraps(type, base)) {
                IMPLEMENTATIONS.putIfAbsent(base, new LinkedHashSet<>());
                IMPLEMENTATIONS.get(base).add(type);
            }
        }
    }

    /** Reports whether every object of a class needs another of an interface, which nothing else implements. */
    private static boolean wraps(Class<?> type, Class<?> contract) {
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            if (!contract.isInterface() || !List.of(constructor.getParameterTypes()).contains(contract)) {
                return false;
            }
        }
        for (String name : allClasses()) {
            for (Class<?> member : nestOf(name, type.getClassLoader())) {
                if (member != type && Types.isConcrete(member) && contract.isAssignableFrom(member)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Reports whether a type is abstract, and implemented by one of the project's classes that has a name. */
    static boolean isImplemented(Class<?> type) {
        return IMPLEMENTATIONS.containsKey(type);
    }

    /** Reports whether any of the project's classes implements one of its interfaces, even an anonymous one. */
    static boolean hasAnyImplementation(Class<?> type) {
        for (String name : allClasses()) {
            for (Class<?> member : nestOf(name, type.getClassLoader())) {
                if (Types.isConcrete(member) && type.isAssignableFrom(member) && !wraps(member, type)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns a top-level class and all classes within it, or none if one of them needs a missing library. */
    private static Class<?>[] nestOf(String name, ClassLoader loader) {
        try {
            return Class.forName(name, false, loader).getNestMembers();
        } catch (ClassNotFoundException | LinkageError e) {
            return new Class<?>[0];
        }
    }

    /** Returns those of the classes that implement a type which are not private. */
    static List<Class<?>> visibleImplementations(Class<?> type) {
        List<Class<?>> visible = new ArrayList<>();
        for (Class<?> implementation : IMPLEMENTATIONS.getOrDefault(type, Set.of())) {
            if (!isPrivate(implementation)) {
                visible.add(implementation);
            }
        }
        return visible;
    }

    /** Gives each nested class that shares its simple name with another a name such as "Foo.Builder". */
    static void tellApart(Collection<Class<?>> classes) {
        boolean hasChanged = true;
        for (int outerNames = 1; hasChanged; outerNames++) {
            hasChanged = false;
            for (Class<?> type : withSharedNames(classes)) {
                String longer = nestedName(type, outerNames);
                hasChanged |= !longer.equals(nameOf(type));
                QUALIFIED.put(type, longer);
            }
        }
    }

    private static List<Class<?>> withSharedNames(Collection<Class<?>> classes) {
        Set<String> seen = new HashSet<>();
        Set<String> shared = new HashSet<>();
        for (Class<?> type : classes) {
            if (!seen.add(nameOf(type))) {
                shared.add(nameOf(type));
            }
        }
        List<Class<?>> found = new ArrayList<>();
        for (Class<?> type : classes) {
            if (shared.contains(nameOf(type))) {
                found.add(type);
            }
        }
        return found;
    }

    /** Returns a class's name after those of at most so many classes around it. */
    private static String nestedName(Class<?> type, int outerNames) {
        Class<?> outer = outerNames == 0 ? null : type.getDeclaringClass();
        return outer == null ? type.getSimpleName() : nestedName(outer, outerNames - 1) + "." + type.getSimpleName();
    }

    /** Returns the name by which the host knows a class. */
    static String nameOf(Class<?> type) {
        String qualified = QUALIFIED.get(type);
        return qualified == null ? type.getSimpleName() : qualified;
    }
}
