package vouchdriver;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Scanner;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.BaseStream;

/** Turns Java values into the form that the host reads. */
final class Encoder {
    /** How many items are taken from an iterator or a stream, which may have no end. */
    private static final int MAX_DRAINED = 200;

    /** The platform's enums whose constants have numbers of their own, which are not their ordinals. */
    private static final Set<String> COUNTED_FROM_ONE = Set.of("java.time.Month", "java.time.DayOfWeek");

    private static final Map<Class<?>, Shape> SHAPES = new ConcurrentHashMap<>();

    /** The values that hold the one being encoded. One that holds itself is cut off there. */
    private final Set<Object> enclosing = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Options options;
    private final boolean mayDrain;

    /** What is called on each object that has it, with the key for its result. */
    private final List<Map.Entry<String, Callee>> getters;

    private Encoder(Options options, boolean mayDrain, List<Map.Entry<String, Callee>> getters) {
        this.options = options;
        this.mayDrain = mayDrain;
        this.getters = getters;
    }

    /** Encodes a value, and uses up the iterators and streams in it. */
    static Object encodeResult(Object value, Options options, List<Map.Entry<String, Callee>> getters)
            throws InvocationTargetException {
        try {
            return new Encoder(options, true, getters).encode(value);
        } catch (ReadFailure e) {
            throw new InvocationTargetException(e.getCause());
        }
    }

    /** Encodes a value, and leaves it as it is. */
    static Object encodeArgument(Object value, Options options) {
        return new Encoder(options, false, List.of()).encode(value);
    }

    static Object encodeConstant(Enum<?> constant) {
        Class<?> type = constant.getDeclaringClass();
        int first = COUNTED_FROM_ONE.contains(type.getName()) ? 1 : 0;
        Object number = Json.list("int", String.valueOf(first + constant.ordinal()));
        return Json.list("enum", Project.nameOf(type), constant.name(), number);
    }

    private Object encode(Object value) {
        if (value == null) {
            return Json.list("null");
        }
        String kind = Types.scalarKind(value.getClass());
        if (kind != null && !kind.equals("any")) {
            return Scalars.encode(kind, value);
        }
        if (value instanceof Enum) {
            return encodeConstant((Enum<?>) value);
        }
        if (enclosing.size() > options.depth || !enclosing.add(value)) {
            return opaque(value);
        }
        try {
            return encodeComposite(value);
        } finally {
            enclosing.remove(value);
        }
    }

    private static Object opaque(Object value) {
        // The class of a lambda or a callback has a name that differs from one process to the next.
        Class<?> type = value.getClass();
        boolean isFunction = type.isSynthetic() || Proxy.isProxyClass(type);
        return Json.list("opaque", isFunction ? "function" : type.getSimpleName());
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
        Object drained = mayDrain ? encodeLazy(value) : null;
        if (drained != null) {
            return drained;
        }
        if (!Types.isOwn(value.getClass()) || Proxy.isProxyClass(value.getClass())) {
            return opaque(value);
        }
        if (value instanceof VirtualTime.VirtualClock) {
            return Json.list("opaque", "SystemClock");
        }
        // Nothing but its getters can tell what a lambda or an anonymous class stands for.
        return isUnnamed(value) && gettersOf(value).isEmpty() ? opaque(value) : encodeObject(value);
    }

    /** Encodes all that an iterator, a stream or a future gives. Returns null for another value. */
    private Object encodeLazy(Object value) {
        Iterator<?> iterator = asIterator(value);
        if (iterator != null) {
            return drain(iterator);
        }
        try {
            if (value instanceof Future) {
                return encode(Calls.await(value));
            }
            Object content = Pipes.read(value, options.output + 1);
            return content == null ? null : encode(content);
        } catch (IOException | InvocationTargetException e) {
            throw new ReadFailure(e);
        }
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
        if (value instanceof Iterator && !(value instanceof Scanner)) {
            return (Iterator<?>) value;
        }
        if (value instanceof Enumeration) {
            return ((Enumeration<?>) value).asIterator();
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
        List<Map.Entry<String, Callee>> applicable = gettersOf(value);
        Class<?> named = isUnnamed(value) ? applicable.get(0).getValue().owner : type;
        List<Object> encoded = Json.list("object", Project.nameOf(named), shape.hasOwnText ? textOf(value) : "");
        List<Field> fields = Types.fields(type);
        for (int i = 0; i < fields.size(); i++) {
            encoded.add(Json.list("string", shape.keys.get(i)));
            encoded.add(encode(Types.read(fields.get(i), value)));
        }
        for (Map.Entry<String, Callee> getter : applicable) {
            encoded.add(Json.list("string", getter.getKey()));
            encoded.add(encodeGotten(getter.getValue(), value));
        }
        return encoded;
    }

    /** Returns an object's own text, or none if it fails to give one. That is no failure of the call in hand. */
    private static String textOf(Object value) {
        try {
            return String.valueOf(value.toString());
        } catch (RuntimeException | StackOverflowError e) {
            return "";
        }
    }

    /** Returns the getters that an object has, with each key once. */
    private List<Map.Entry<String, Callee>> gettersOf(Object value) {
        List<Map.Entry<String, Callee>> applicable = new ArrayList<>();
        Set<String> keys = new HashSet<>();
        for (Map.Entry<String, Callee> getter : getters) {
            if (getter.getValue().owner.isInstance(value) && keys.add(getter.getKey())) {
                applicable.add(getter);
            }
        }
        return applicable;
    }

    /** Encodes what a getter returns, without calling any on that. It is null if the getter fails. */
    private Object encodeGotten(Callee getter, Object value) {
        try {
            Object result = Calls.lazily(getter, getter.invoke(value, new Object[0]));
            return new Encoder(options, true, List.of()).encode(result);
        } catch (ReflectiveOperationException | RuntimeException e) {
            return Json.list("null");
        }
    }

    /** Carries the error of a stream or a future out of the encoding. */
    private static final class ReadFailure extends RuntimeException {
        private static final long serialVersionUID = 1;

        ReadFailure(Exception cause) {
            super(cause);
        }
    }

    /** How the objects of one class are reported. */
    private static final class Shape {
        /** Whether somebody has written a toString for it. */
        final boolean hasOwnText;

        /** A key for each field. That of a field which callers cannot read begins with an underscore. */
        final List<String> keys = new ArrayList<>();

        Shape(Class<?> type) {
            List<String> getters = new ArrayList<>();
            for (Method method : Members.methods(type)) {
                if (method.getParameterCount() == 0 && !Members.isPrivate(method)) {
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
