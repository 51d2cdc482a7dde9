package vouchdriver;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Describes what a class offers, and the types that it takes. */
final class Api {
    private Api() {}

    static void describe(Class<?> type, List<Member> members, List<Object> callables) {
        if (type.isEnum() || Throwable.class.isAssignableFrom(type)) {
            return;
        }
        // Reflection gives members in any order, and ids must be the same in every process.
        Map<String, Member> sorted = new TreeMap<>();
        List<Member> all = new ArrayList<>(Arrays.asList(type.getDeclaredMethods()));
        if (!Modifier.isAbstract(type.getModifiers())) {
            all.addAll(Arrays.asList(type.getDeclaredConstructors()));
            all.addAll(fields(type));
            for (Method inherited : type.getMethods()) {
                if (isOwn(inherited.getDeclaringClass())) {
                    all.add(inherited);
                }
            }
        }
        boolean anyPublic = false;
        for (Member member : all) {
            if (!member.isSynthetic() && !Modifier.isAbstract(member.getModifiers()) && !member.getName().equals("hashCode")) {
                sorted.put(member.toString(), member);
                anyPublic |= member instanceof Method && Modifier.isPublic(member.getModifiers()) && !member.getName().equals("main");
            }
        }
        for (Member member : sorted.values()) {
            ((AccessibleObject) member).setAccessible(true);
            int modifiers = member.getModifiers();
            boolean visible = Modifier.isPublic(modifiers) || (!anyPublic || member instanceof Constructor) && !Modifier.isPrivate(modifiers);
            boolean generated = isRecord(type) && member instanceof Method && (Modifier.isFinal(modifiers) || hasField(type, member.getName()));
            String role = member instanceof Constructor ? "constructor" : member instanceof Field ? "field"
                : Modifier.isStatic(modifiers) ? "function" : generated && hasField(type, member.getName()) ? "field" : "method";
            members.add(member);
            callables.add(Wire.object("role", role, "class", type.getSimpleName(), "params", parameters(member),
                "name", member instanceof Constructor ? type.getSimpleName() : member.getName(), "stateless", fields(type).isEmpty(),
                "public", visible && !Modifier.isPrivate(type.getModifiers()) && (!generated || role.equals("field")),
                "result", type.getCanonicalName(), "typeArguments", type.getTypeParameters().length > 0 ? "<>" : "",
                "hasResult", member instanceof Method && ((Method) member).getReturnType() != void.class));
        }
        Map<String, Class<?>> nested = new TreeMap<>();
        for (Class<?> inner : type.getDeclaredClasses()) {
            if (Modifier.isStatic(inner.getModifiers())) {
                nested.put(inner.getName(), inner);
            }
        }
        for (Class<?> inner : nested.values()) {
            describe(inner, members, callables);
        }
    }

    private static List<Object> parameters(Member member) {
        List<Object> params = new ArrayList<>();
        if (member instanceof Executable) {
            for (Parameter p : ((Executable) member).getParameters()) {
                params.add(Wire.object("name", p.getName(), "type", typeOf(p.getParameterizedType(), 0), "variadic", p.isVarArgs(), "optional", p.isVarArgs()));
            }
        }
        return params;
    }

    /** Reports whether a class is the project's, and not the platform's. */
    static boolean isOwn(Class<?> type) {
        return !type.getModule().isNamed();
    }

    static boolean isRecord(Class<?> type) {
        return type.getSuperclass() != null && type.getSuperclass().getName().equals("java.lang.Record");
    }

    private static boolean hasField(Class<?> type, String name) {
        for (Field field : fields(type)) {
            if (field.getName().equals(name)) {
                return true;
            }
        }
        return false;
    }

    /** Returns the fields of an instance, accessible. */
    static List<Field> fields(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        if (type != null && isOwn(type)) {
            fields.addAll(fields(type.getSuperclass()));
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    field.setAccessible(true);
                    fields.add(field);
                }
            }
        }
        return fields;
    }

    static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType) {
            return raw(((ParameterizedType) type).getRawType());
        } else if (type instanceof GenericArrayType) {
            return Array.newInstance(raw(argument(type, 0)), 0).getClass();
        } else if (type instanceof WildcardType) {
            return raw(((WildcardType) type).getUpperBounds()[0]);
        } else if (type instanceof TypeVariable) {
            return raw(((TypeVariable<?>) type).getBounds()[0]);
        }
        return (Class<?>) type;
    }

    /** Returns the element of an array, or an argument of a generic type. */
    static Type argument(Type type, int index) {
        if (type instanceof GenericArrayType) {
            return ((GenericArrayType) type).getGenericComponentType();
        } else if (type instanceof ParameterizedType && index < ((ParameterizedType) type).getActualTypeArguments().length) {
            return ((ParameterizedType) type).getActualTypeArguments()[index];
        }
        return raw(type).isArray() ? raw(type).getComponentType() : Object.class;
    }

    /** Returns the kind of a class that holds no other values, or null. */
    static String scalarKind(Class<?> type) {
        switch (isOwn(type) && !type.isArray() ? "" : type.getSimpleName()) {
            case "boolean": case "Boolean": return "bool";
            case "char": case "Character": return "char";
            case "byte": case "Byte": case "short": case "Short": case "int": case "Integer": case "long": case "Long": case "BigInteger": return "int";
            case "float": case "Float": case "double": case "Double": case "BigDecimal": return "float";
            case "String": case "CharSequence": case "StringBuilder": return "string";
            case "byte[]": return "bytes";
            case "LocalDate": case "LocalDateTime": case "Instant": case "OffsetDateTime": case "ZonedDateTime": case "Date": return "date";
            case "Object": case "Comparable": case "Number": return "any";
            default: return null;
        }
    }

    private static Map<String, Object> typeOf(Type type, int depth) {
        Class<?> raw = raw(type);
        String kind = depth > 6 ? "null" : scalarKind(raw);
        List<Object> items = new ArrayList<>();
        Map<String, Object> result = Wire.object("kind", kind, "name", raw.getSimpleName(), "items", items);
        if (kind != null) {
            return result;
        }
        if (raw.isEnum()) {
            result.put("kind", "enum");
            result.put("values", Wire.list(Encoder.encode(raw.getEnumConstants(), false)).subList(1, raw.getEnumConstants().length + 1));
        } else if (raw == Optional.class) {
            result.put("kind", "union");
            items.addAll(Wire.of(typeOf(argument(type, 0), depth + 1), Wire.object("kind", "null")));
        } else if (Map.class.isAssignableFrom(raw) || raw == Map.Entry.class) {
            result.put("kind", raw == Map.Entry.class ? "tuple" : "map");
            items.addAll(Wire.of(typeOf(argument(type, 0), depth + 1), typeOf(argument(type, 1), depth + 1)));
        } else if (raw.isArray() || !isOwn(raw) && (Iterable.class.isAssignableFrom(raw) || raw == Iterator.class || raw == Stream.class)) {
            result.put("kind", Set.class.isAssignableFrom(raw) ? "set" : "list");
            items.add(typeOf(argument(type, 0), depth + 1));
        } else if (raw.isAnnotationPresent(FunctionalInterface.class)) {
            result.put("kind", "function");
        } else if (isOwn(raw) && !Modifier.isAbstract(raw.getModifiers())) {
            List<Object> fields = new ArrayList<>();
            for (Field field : fields(raw)) {
                boolean recursive = field.getType() == raw;
                Object fieldType = typeOf(field.getGenericType(), depth + (recursive ? 2 : 1));
                fields.add(Wire.object("name", field.getName(),
                    "type", recursive ? Wire.object("kind", "union", "items", Wire.of(fieldType, Wire.object("kind", "null"))) : fieldType));
            }
            result.put("kind", "object");
            result.put("fields", fields);
        } else {
            result.put("kind", "opaque");
        }
        return result;
    }
}
