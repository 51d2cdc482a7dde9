package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.BaseStream;

/** Answers questions about types. Its tables go by name, so that a side which does not use a class never loads it. */
final class Types {
    /** The protocol's kinds, by the names of the platform's classes that hold no other values. */
    private static final Map<String, String> SCALAR_KINDS = new HashMap<>();

    private static final Map<String, Type> PRIMITIVE_ITEMS = Map.of(
        "java.util.stream.IntStream", int.class,
        "java.util.stream.LongStream", long.class,
        "java.util.stream.DoubleStream", double.class,
        "java.util.OptionalInt", int.class,
        "java.util.OptionalLong", long.class,
        "java.util.OptionalDouble", double.class);

    private static final Set<String> FUTURES = Set.of("java.util.concurrent.Future",
        "java.util.concurrent.CompletableFuture", "java.util.concurrent.CompletionStage");

    private static final String FUNCTION_PREFIX = "java.util.function.";

    /** The platform's functional interfaces outside that package. */
    private static final Set<String> FUNCTIONS =
        Set.of("java.util.Comparator", "java.lang.Runnable", "java.util.concurrent.Callable");

    private static final Map<Class<?>, List<Field>> FIELDS = new ConcurrentHashMap<>();

    static {
        addScalars("bool", "boolean", "java.lang.Boolean");
        addScalars("char", "char", "java.lang.Character");
        addScalars("int", "byte", "short", "int", "long", "java.math.BigInteger");
        addScalars("int", "java.lang.Byte", "java.lang.Short", "java.lang.Integer", "java.lang.Long");
        addScalars("float", "float", "double", "java.lang.Float", "java.lang.Double");
        addScalars("decimal", "java.math.BigDecimal");
        addScalars("string", "java.lang.String", "java.lang.CharSequence");
        addScalars("string", "java.lang.StringBuilder", "java.lang.StringBuffer");
        addScalars("bytes", byte[].class.getName());
        addScalars("date", "java.time.LocalDate", "java.time.LocalDateTime", "java.time.Instant", "java.util.Date");
        addScalars("date", "java.time.OffsetDateTime", "java.time.ZonedDateTime");
        addScalars("duration", "java.time.Duration");
        addScalars("uuid", "java.util.UUID");
        addScalars("path", "java.nio.file.Path", "java.io.File");
        addScalars("url", "java.net.URI", "java.net.URL");
        addScalars("regex", "java.util.regex.Pattern");
        addScalars("any", "java.lang.Object", "java.lang.Comparable", "java.lang.Number");
    }

    private Types() {}

    private static void addScalars(String kind, String... classes) {
        for (String name : classes) {
            SCALAR_KINDS.put(name, kind);
        }
    }

    /** Returns the kind of a class that holds no other values, or null. */
    static String scalarKind(Class<?> type) {
        String kind = SCALAR_KINDS.get(type.getName());
        if (kind != null) {
            return kind;
        }
        if (Path.class.isAssignableFrom(type)) {
            return "path";
        }
        return Names.typeOf(type) == null ? null : "string";
    }

    /** Reports whether a class is the project's or a library's, and not the platform's. */
    static boolean isOwn(Class<?> type) {
        return !type.getModule().isNamed();
    }

    /** Reports whether a class is not the platform's, and can have objects of its own. */
    static boolean isConcrete(Class<?> type) {
        return isOwn(type) && !type.isEnum() && !type.isArray() && !Modifier.isAbstract(type.getModifiers());
    }

    /** Reports whether a class is an enum whose constants are never needed as objects of an interface. */
    static boolean isPlainEnum(Class<?> type) {
        if (!type.isEnum()) {
            return false;
        }
        for (Class<?> parent : type.getInterfaces()) {
            if (isOwn(parent)) {
                return false;
            }
        }
        return true;
    }

    /** Reports whether a class is one of the platform's interfaces for a function. */
    static boolean isFunction(Class<?> raw) {
        return raw.isInterface() && (FUNCTIONS.contains(raw.getName()) || raw.getName().startsWith(FUNCTION_PREFIX));
    }

    /** Goes by a name, because the driver also runs on JDKs that have no records. */
    static boolean isRecord(Class<?> type) {
        return type.getSuperclass() != null && type.getSuperclass().getName().equals("java.lang.Record");
    }

    /** Returns the fields of an instance, accessible, with the inherited ones first. */
    static List<Field> fields(Class<?> type) {
        if (type == null || !isOwn(type)) {
            return List.of();
        }
        List<Field> fields = FIELDS.get(type);
        if (fields == null) {
            fields = new ArrayList<>(fields(type.getSuperclass()));
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    field.setAccessible(true);
                    fields.add(field);
                }
            }
            FIELDS.put(type, fields);
        }
        return fields;
    }

    static List<String> fieldNames(Class<?> type) {
        List<String> names = new ArrayList<>();
        for (Field field : fields(type)) {
            names.add(field.getName());
        }
        return names;
    }

    /** Returns the value of one of the {@link #fields}. */
    static Object read(Field field, Object object) {
        try {
            return field.get(object);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e); // it has been made accessible
        }
    }

    /** Reports whether the objects of a class are all alike, because it neither has nor inherits any field. */
    static boolean isStateless(Class<?> type) {
        Class<?> base = type;
        while (base != null && isOwn(base)) {
            base = base.getSuperclass();
        }
        return fields(type).isEmpty() && (base == Object.class || isRecord(type));
    }

    /** Returns the class that a type is erased to. */
    static Class<?> raw(Type type) {
        if (type instanceof Class) {
            return (Class<?>) type;
        }
        if (type instanceof ParameterizedType) {
            return raw(((ParameterizedType) type).getRawType());
        }
        if (type instanceof GenericArrayType) {
            return Array.newInstance(raw(argument(type, 0)), 0).getClass();
        }
        return raw(Generics.bound(type));
    }

    /** Returns the element of an array or a stream of primitives, or an argument of a generic type. */
    static Type argument(Type declared, int index) {
        Type type = Generics.bound(declared);
        if (type instanceof GenericArrayType) {
            return ((GenericArrayType) type).getGenericComponentType();
        }
        if (type instanceof ParameterizedType) {
            Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
            return index < arguments.length ? arguments[index] : Object.class;
        }
        Class<?> raw = raw(type);
        return raw.isArray() ? raw.getComponentType() : PRIMITIVE_ITEMS.getOrDefault(raw.getName(), Object.class);
    }

    static boolean isFuture(Class<?> raw) {
        return FUTURES.contains(raw.getName());
    }

    /** Returns the type of a future's result, and any other type as it is. */
    static Type awaited(Type type) {
        return isFuture(raw(type)) ? argument(type, 0) : type;
    }

    static boolean isOptional(Class<?> raw) {
        return raw.getName().startsWith("java.util.Optional");
    }

    /** Reports whether a class is an array, or one of the platform's that gives items one after another. */
    static boolean isSequence(Class<?> raw) {
        if (raw.isArray()) {
            return true;
        }
        boolean isLazy = Iterator.class.isAssignableFrom(raw) || BaseStream.class.isAssignableFrom(raw);
        return !isOwn(raw) && (Iterable.class.isAssignableFrom(raw) || isLazy || raw == Enumeration.class);
    }
}
