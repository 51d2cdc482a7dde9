package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.BaseStream;

/** Turns Java values into the form that the host reads. */
final class Encoder {
    /** How many items are taken from an iterator or a stream, which may have no end. */
    private static final int MAX_DRAINED = 200;

    private static final int HEX = 16;
    private static final Map<Class<?>, Shape> SHAPES = new HashMap<>();

    /** The values that hold the one being encoded. One that holds itself is cut off there. */
    private final Set<Object> enclosing = Collections.newSetFromMap(new IdentityHashMap<>());

    private final int maxDepth;
    private final boolean mayDrain;

    private Encoder(int maxDepth, boolean mayDrain) {
        this.maxDepth = maxDepth;
        this.mayDrain = mayDrain;
    }

    /** Encodes a value, and uses up the iterators and streams in it. */
    static Object encodeResult(Object value, int maxDepth) {
        return new Encoder(maxDepth, true).encode(value);
    }

    /** Encodes a value, and leaves it as it is. */
    static Object encodeArgument(Object value, int maxDepth) {
        return new Encoder(maxDepth, false).encode(value);
    }

    static Object encodeConstant(Enum<?> constant) {
        Object ordinal = Json.list("int", String.valueOf(constant.ordinal()));
        return Json.list("enum", constant.getDeclaringClass().getSimpleName(), constant.name(), ordinal);
    }

    private Object encode(Object value) {
        if (value == null) {
            return Json.list("null");
        }
        String kind = Types.scalarKind(value.getClass());
        if (kind != null && !kind.equals("any")) {
            return Json.list(kind, scalarText(value));
        }
        if (value instanceof Enum) {
            return encodeConstant((Enum<?>) value);
        }
        if (enclosing.size() > maxDepth || !enclosing.add(value)) {
            return opaque(value);
        }
        Object encoded = encodeComposite(value);
        enclosing.remove(value);
        return encoded;
    }

    private static Object opaque(Object value) {
        return Json.list("opaque", value.getClass().getSimpleName());
    }

    private static String scalarText(Object value) {
        if (value instanceof byte[]) {
            StringBuilder hex = new StringBuilder();
            for (byte b : (byte[]) value) {
                hex.append(Character.forDigit(Byte.toUnsignedInt(b) / HEX, HEX));
                hex.append(Character.forDigit(Byte.toUnsignedInt(b) % HEX, HEX));
            }
            return hex.toString();
        }
        if (value instanceof Character) {
            return Integer.toString((Character) value);
        }
        if (value instanceof Date) {
            return ((Date) value).toInstant().toString();
        }
        if (value instanceof ZonedDateTime) {
            return ((ZonedDateTime) value).toInstant().toString();
        }
        return value.toString();
    }

    private Object encodeComposite(Object value) {
        if (value instanceof Collection) {
            return encodeItems(value instanceof Set ? "set" : "list", ((Collection<?>) value).toArray());
        }
        if (value.getClass().isArray()) {
            return encodeItems("list", value);
        }
        if (value instanceof Map.Entry) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
            return Json.list("tuple", encode(entry.getKey()), encode(entry.getValue()));
        }
        if (value instanceof Map) {
            return encodeMap((Map<?, ?>) value);
        }
        Optional<?> optional = asOptional(value);
        if (optional != null) {
            return encode(optional.orElse(null));
        }
        Iterator<?> iterator = mayDrain ? asIterator(value) : null;
        if (iterator != null) {
            return drain(iterator);
        }
        return Types.isOwn(value.getClass()) && !isUnnamed(value) ? encodeObject(value) : opaque(value);
    }

    private Object encodeItems(String kind, Object array) {
        List<Object> encoded = Json.list(kind);
        int length = Array.getLength(array);
        for (int i = 0; i < length; i++) {
            encoded.add(encode(Array.get(array, i)));
        }
        return encoded;
    }

    private Object encodeMap(Map<?, ?> map) {
        List<Object> encoded = Json.list("map");
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            encoded.add(encode(entry.getKey()));
            encoded.add(encode(entry.getValue()));
        }
        return encoded;
    }

    /** Returns any of the four optional types as an Optional, and null for another value. */
    private static Optional<?> asOptional(Object value) {
        if (value instanceof OptionalInt) {
            OptionalInt number = (OptionalInt) value;
            return number.isPresent() ? Optional.of(number.getAsInt()) : Optional.empty();
        }
        if (value instanceof OptionalLong) {
            OptionalLong number = (OptionalLong) value;
            return number.isPresent() ? Optional.of(number.getAsLong()) : Optional.empty();
        }
        if (value instanceof OptionalDouble) {
            OptionalDouble number = (OptionalDouble) value;
            return number.isPresent() ? Optional.of(number.getAsDouble()) : Optional.empty();
        }
        return value instanceof Optional ? (Optional<?>) value : null;
    }

    /** Returns the items of a lazy sequence, and null for another value. An Iterable with a name is an object. */
    private static Iterator<?> asIterator(Object value) {
        if (value instanceof Iterator) {
            return (Iterator<?>) value;
        }
        if (value instanceof BaseStream) {
            return ((BaseStream<?, ?>) value).iterator();
        }
        return value instanceof Iterable && isUnnamed(value) ? ((Iterable<?>) value).iterator() : null;
    }

    private Object drain(Iterator<?> items) {
        List<Object> encoded = Json.list("list");
        for (int count = 0; count < MAX_DRAINED && items.hasNext(); count++) {
            encoded.add(encode(items.next()));
        }
        return encoded;
    }

    /** Reports whether a value is a lambda, or of an anonymous class. */
    private static boolean isUnnamed(Object value) {
        return value.getClass().isSynthetic() || value.getClass().isAnonymousClass();
    }

    private Object encodeObject(Object value) {
        Class<?> type = value.getClass();
        Shape shape = SHAPES.get(type);
        if (shape == null) {
            shape = new Shape(type);
            SHAPES.put(type, shape);
        }
        String text = shape.hasOwnText ? String.valueOf(value) : "";
        List<Object> encoded = Json.list("object", type.getSimpleName(), text);
        List<Field> fields = Types.fields(type);
        for (int i = 0; i < fields.size(); i++) {
            encoded.add(Json.list("string", shape.keys.get(i)));
            encoded.add(encode(Types.read(fields.get(i), value)));
        }
        return encoded;
    }

    /** How the objects of one class are reported. */
    private static final class Shape {
        /** Whether somebody has written a toString for it. */
        final boolean hasOwnText;

        /** A key for each field. That of a field which callers cannot read begins with an underscore. */
        final List<String> keys = new ArrayList<>();

        Shape(Class<?> type) {
            List<String> getters = new ArrayList<>();
            for (Method method : type.getDeclaredMethods()) {
                if (method.getParameterCount() == 0 && !isHidden(type, method)) {
                    getters.add(method.getName());
                }
            }
            hasOwnText = getters.contains("toString");
            for (Field field : Types.fields(type)) {
                String name = field.getName();
                boolean isReadable = !Modifier.isPrivate(field.getModifiers()) || hasGetter(type, name, getters);
                keys.add(isReadable ? name : "_" + name);
            }
        }

        /** Reports whether a method is private, or the toString that the compiler gives a record. */
        private static boolean isHidden(Class<?> type, Method method) {
            boolean isGenerated = Types.isRecord(type) && Modifier.isFinal(method.getModifiers());
            return Modifier.isPrivate(method.getModifiers()) || isGenerated && method.getName().equals("toString");
        }

        private static boolean hasGetter(Class<?> type, String field, List<String> getters) {
            for (String prefix : List.of("", "get", "is")) {
                if (Host.matchField(prefix + field, type, getters) >= 0) {
                    return true;
                }
            }
            return false;
        }
    }
}
