package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Answers questions about types, and describes them to the host. */
final class Types {
    /** How far the description of a type goes into the types that it holds, which may include itself. */
    private static final int MAX_NESTING = 6;

    /** The protocol's kinds, by the simple names of the platform's classes that hold no other values. */
    private static final Map<String, String> SCALAR_KINDS = new HashMap<>();

    private static final Map<Class<?>, List<Field>> FIELDS = new HashMap<>();

    static {
        addScalars("bool", "boolean", "Boolean");
        addScalars("char", "char", "Character");
        addScalars("int", "byte", "Byte", "short", "Short", "int", "Integer", "long", "Long", "BigInteger");
        addScalars("float", "float", "Float", "double", "Double", "BigDecimal");
        addScalars("string", "String", "CharSequence", "StringBuilder");
        addScalars("bytes", "byte[]");
        addScalars("date", "LocalDate", "LocalDateTime", "Instant", "OffsetDateTime", "ZonedDateTime", "Date");
        addScalars("any", "Object", "Comparable", "Number");
    }

    private Types() {}

    private static void addScalars(String kind, String... classes) {
        for (String name : classes) {
            SCALAR_KINDS.put(name, kind);
        }
    }

    /** Returns the kind of a class that holds no other values, or null. */
    static String scalarKind(Class<?> type) {
        return isOwn(type) ? null : SCALAR_KINDS.get(type.getSimpleName());
    }

    /** Reports whether a class is the project's or a library's, and not the platform's. */
    static boolean isOwn(Class<?> type) {
        return !type.getModule().isNamed();
    }

    /** Reports whether a class is one of the project's whose objects can be made from their fields. */
    static boolean isConcrete(Class<?> type) {
        return isOwn(type) && !type.isEnum() && !type.isArray() && !Modifier.isAbstract(type.getModifiers());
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

    /** Returns the class that a type is erased to. */
    static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType) {
            return raw(((ParameterizedType) type).getRawType());
        }
        if (type instanceof GenericArrayType) {
            return Array.newInstance(raw(argument(type, 0)), 0).getClass();
        }
        if (type instanceof WildcardType) {
            return raw(((WildcardType) type).getUpperBounds()[0]);
        }
        if (type instanceof TypeVariable) {
            return raw(((TypeVariable<?>) type).getBounds()[0]);
        }
        return (Class<?>) type;
    }

    /** Returns the element of an array, or an argument of a generic type. */
    static Type argument(Type type, int index) {
        if (type instanceof GenericArrayType) {
            return ((GenericArrayType) type).getGenericComponentType();
        }
        if (type instanceof ParameterizedType) {
            Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
            return index < arguments.length ? arguments[index] : Object.class;
        }
        return raw(type).isArray() ? raw(type).getComponentType() : Object.class;
    }

    /** Returns a type as the host reads it. */
    static Map<String, Object> describe(Type type) {
        return describe(type, 0);
    }

    private static Map<String, Object> describe(Type type, int nesting) {
        Class<?> raw = raw(type);
        String kind = nesting > MAX_NESTING ? "null" : kindOf(raw);
        List<Object> items = new ArrayList<>();
        Map<String, Object> description = Json.object("kind", kind, "name", raw.getSimpleName(), "items", items);
        switch (kind) {
            case "enum":
                description.put("values", describeConstants(raw));
                break;
            case "object":
                description.put("fields", describeFields(raw, nesting));
                break;
            case "union":
                items.add(describe(argument(type, 0), nesting + 1));
                items.add(Json.object("kind", "null"));
                break;
            case "map":
            case "tuple":
                items.add(describe(argument(type, 0), nesting + 1));
                items.add(describe(argument(type, 1), nesting + 1));
                break;
            case "list":
            case "set":
                items.add(describe(argument(type, 0), nesting + 1));
                break;
            default:
                break;
        }
        return description;
    }

    private static String kindOf(Class<?> raw) {
        if (scalarKind(raw) != null) {
            return scalarKind(raw);
        }
        if (raw.isEnum()) {
            return "enum";
        }
        if (raw == Optional.class) {
            return "union";
        }
        if (raw == Map.Entry.class) {
            return "tuple";
        }
        if (Map.class.isAssignableFrom(raw)) {
            return "map";
        }
        if (isSequence(raw)) {
            return Set.class.isAssignableFrom(raw) ? "set" : "list";
        }
        if (raw.isAnnotationPresent(FunctionalInterface.class)) {
            return "function";
        }
        return isConcrete(raw) ? "object" : "opaque";
    }

    private static boolean isSequence(Class<?> raw) {
        boolean hasItems = Iterable.class.isAssignableFrom(raw) || raw == Iterator.class || raw == Stream.class;
        return raw.isArray() || hasItems && !isOwn(raw);
    }

    private static List<Object> describeConstants(Class<?> raw) {
        List<Object> values = new ArrayList<>();
        for (Object constant : raw.getEnumConstants()) {
            values.add(Encoder.encodeConstant((Enum<?>) constant));
        }
        return values;
    }

    private static List<Object> describeFields(Class<?> raw, int nesting) {
        List<Object> fields = new ArrayList<>();
        for (Field field : fields(raw)) {
            Object type;
            if (field.getType() == raw) {
                // A list or a tree has to end somewhere, and soon, since each level may double its size.
                Object node = describe(field.getGenericType(), nesting + 2);
                type = Json.object("kind", "union", "items", Json.list(node, Json.object("kind", "null")));
            } else {
                type = describe(field.getGenericType(), nesting + 1);
            }
            fields.add(Json.object("name", field.getName(), "type", type));
        }
        return fields;
    }
}
