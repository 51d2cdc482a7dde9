package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Turns the drivers' form into values of the types that a method declares. */
final class Decoder {
    private Decoder() {}

    /** A value that a parameter cannot hold. */
    static final class Unfit extends RuntimeException {
        private static final long serialVersionUID = 1;

        Unfit(String message) {
            super(message);
        }
    }

    static String fold(String name) {
        return name.replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
    }

    static Object decode(List<Object> wire, Type type) throws ReflectiveOperationException {
        String kind = (String) wire.get(0);
        Class<?> raw = Api.raw(type);
        if (raw == Optional.class) {
            return kind.equals("null") || kind.equals("absent") ? Optional.empty() : Optional.of(decode(wire, Api.argument(type, 0)));
        }
        if (kind.equals("absent")) {
            if (raw.isArray()) {
                return Array.newInstance(raw.getComponentType(), 0);
            }
            boolean isOptions = Api.isOwn(raw) && !raw.isEnum() && !Modifier.isAbstract(raw.getModifiers());
            return isOptions ? object(new LinkedHashMap<>(), raw) : zero(raw);
        }
        if (kind.equals("null") && !raw.isPrimitive()) {
            return null;
        }
        Object value = convert(kind, wire, type, raw);
        if (value == null || !raw.isPrimitive() && !raw.isInstance(value)) {
            throw new Unfit(raw.getSimpleName() + " takes no " + kind);
        }
        return value;
    }

    private static Object zero(Class<?> raw) {
        return Array.get(Array.newInstance(raw, 1), 0);
    }

    private static Object convert(String kind, List<Object> wire, Type type, Class<?> raw) throws ReflectiveOperationException {
        if (raw.isEnum()) {
            for (Object constant : raw.getEnumConstants()) {
                String name = fold(((Enum<?>) constant).name());
                if (kind.equals("string") && fold((String) wire.get(1)).equals(name)
                    || kind.equals("enum") && (fold((String) wire.get(2)).equals(name) || fold((String) wire.get(2)).equals(fold((String) wire.get(1)) + name))) {
                    return constant;
                }
            }
            return null;
        }
        switch (kind) {
            case "null": case "opaque": return null;
            case "enum":
                List<Object> inner = Wire.list(wire.get(3));
                return raw == String.class && !inner.get(0).equals("string") ? ((String) wire.get(2)).toLowerCase(Locale.ROOT) : decode(inner, type);
            case "list": case "tuple": case "set": return items(wire.subList(1, wire.size()), type, raw);
            case "map": return entries(wire.subList(1, wire.size()), type, raw);
            case "object": return entries(wire.subList(3, wire.size()), type, raw);
            default:
                try {
                    return scalar(kind, (String) wire.get(1), raw);
                } catch (ArithmeticException | NumberFormatException | java.time.DateTimeException e) {
                    throw new Unfit(wire.get(1) + (kind.equals("int") ? " is out of range for " : " is not a ") + raw.getSimpleName());
                }
        }
    }

    private static Object scalar(String kind, String text, Class<?> raw) {
        String wanted = Api.scalarKind(raw);
        boolean isNumber = kind.equals("int") || kind.equals("float") || kind.equals("char");
        if (raw == char[].class && kind.equals("string")) {
            return text.toCharArray();
        }
        switch ("any".equals(wanted) ? kind : String.valueOf(wanted)) {
            case "bool": return kind.equals("bool") ? Boolean.valueOf(text) : null;
            case "char": return kind.equals("char") ? (Object) (char) Integer.parseInt(text) : kind.equals("string") && text.length() == 1 ? text.charAt(0) : null;
            case "int": return isNumber ? integer(new BigDecimal(text).toBigIntegerExact(), raw) : null;
            case "float":
                return !isNumber ? null : raw == BigDecimal.class ? new BigDecimal(text)
                    : raw == float.class || raw == Float.class ? (Object) Float.valueOf(text) : (Object) Double.valueOf(text);
            case "string":
                String string = kind.equals("char") ? Character.toString(Integer.parseInt(text)) : kind.equals("string") ? text : null;
                return string != null && raw == StringBuilder.class ? new StringBuilder(string) : string;
            case "bytes":
                byte[] bytes = new byte[kind.equals("bytes") ? text.length() / 2 : 0];
                for (int i = 0; i < bytes.length; i++) {
                    bytes[i] = (byte) Integer.parseInt(text, 2 * i, 2 * i + 2, 16);
                }
                return kind.equals("string") ? text.getBytes(StandardCharsets.UTF_8) : kind.equals("bytes") ? bytes : null;
            case "date": return date(text.length() == 10 ? text + "T00:00" : text, raw);
            default: return null;
        }
    }

    private static Object integer(BigInteger n, Class<?> raw) {
        switch (raw.getSimpleName()) {
            case "byte": case "Byte": return n.byteValueExact();
            case "short": case "Short": return n.shortValueExact();
            case "int": case "Integer": return n.intValueExact();
            case "long": case "Long": return n.longValueExact();
            case "BigInteger": return n;
            default: return n.bitLength() < 32 ? (Object) n.intValue() : n.bitLength() < 64 ? (Object) n.longValue() : n;
        }
    }

    private static Object date(String text, Class<?> raw) {
        OffsetDateTime moment = text.matches(".*(Z|[-+]\\d\\d:\\d\\d)") ? OffsetDateTime.parse(text) : LocalDateTime.parse(text).atOffset(ZoneOffset.UTC);
        switch (raw.getSimpleName()) {
            case "LocalDate": return moment.toLocalDate();
            case "LocalDateTime": return moment.toLocalDateTime();
            case "Instant": return moment.toInstant();
            case "ZonedDateTime": return moment.toZonedDateTime();
            case "Date": return Date.from(moment.toInstant());
            default: return moment;
        }
    }

    private static Object items(List<Object> wires, Type type, Class<?> raw) throws ReflectiveOperationException {
        if (Api.isOwn(raw) && !raw.isArray()) {
            List<Field> fields = Api.fields(raw);
            Map<String, List<Object>> given = new LinkedHashMap<>();
            for (int i = 0; i < fields.size() && fields.size() == wires.size(); i++) {
                given.put(fold(fields.get(i).getName()), Wire.list(wires.get(i)));
            }
            return given.isEmpty() ? null : object(given, raw);
        }
        List<Object> items = new ArrayList<>();
        for (Object wire : wires) {
            items.add(decode(Wire.list(wire), Api.argument(type, raw == Map.Entry.class ? items.size() : 0)));
        }
        if (raw.isArray()) {
            Object array = Array.newInstance(raw.getComponentType(), items.size());
            for (int i = 0; i < items.size(); i++) {
                Array.set(array, i, items.get(i));
            }
            return array;
        }
        if (raw == Iterator.class || raw == Stream.class) {
            return raw == Stream.class ? items.stream() : items.iterator();
        }
        if (raw == Map.Entry.class) {
            return items.size() == 2 ? new AbstractMap.SimpleEntry<>(items.get(0), items.get(1)) : null;
        }
        for (Collection<Object> empty : List.<Collection<Object>>of(new ArrayList<>(), new LinkedHashSet<>(), new LinkedList<>(), new TreeSet<>(), new PriorityQueue<>())) {
            if (raw.isInstance(empty)) {
                empty.addAll(items);
                return empty;
            }
        }
        return null;
    }

    private static Object entries(List<Object> wires, Type type, Class<?> raw) throws ReflectiveOperationException {
        Map<String, List<Object>> fields = new LinkedHashMap<>();
        Map<Object, Object> map = raw.isAssignableFrom(LinkedHashMap.class) ? new LinkedHashMap<>() : new TreeMap<>();
        for (int i = 0; i < wires.size(); i += 2) {
            List<Object> key = Wire.list(wires.get(i));
            if (Api.isOwn(raw)) {
                fields.put(fold(String.valueOf(key.get(key.size() - 1))), Wire.list(wires.get(i + 1)));
                continue;
            }
            if (key.get(0).equals("string") && "int".equals(Api.scalarKind(Api.raw(Api.argument(type, 0))))) {
                key = Wire.of("float", key.get(1)); // JSON and JavaScript have only strings for keys
            }
            map.put(decode(key, Api.argument(type, 0)), decode(Wire.list(wires.get(i + 1)), Api.argument(type, 1)));
        }
        return Api.isOwn(raw) && !raw.isArray() && !Modifier.isAbstract(raw.getModifiers()) ? object(fields, raw) : map;
    }

    /** Makes an object by a constructor that names all the given fields, or else sets them one by one. */
    private static Object object(Map<String, List<Object>> given, Class<?> raw) throws ReflectiveOperationException {
        for (Constructor<?> constructor : raw.getDeclaredConstructors()) {
            List<String> names = new ArrayList<>();
            for (Parameter p : constructor.getParameters()) {
                names.add(fold(p.getName()));
            }
            if (names.containsAll(given.keySet()) && names.size() == (Api.isRecord(raw) ? Api.fields(raw).size() : given.size())) {
                Object[] args = new Object[names.size()];
                for (int i = 0; i < args.length; i++) {
                    args[i] = field(given.get(names.get(i)), constructor.getParameters()[i].getParameterizedType());
                }
                constructor.setAccessible(true);
                return constructor.newInstance(args);
            }
        }
        Map<String, List<Object>> rest = new LinkedHashMap<>(given);
        Object object = Api.isRecord(raw) ? null : blank(raw);
        for (Field field : Api.fields(raw)) {
            List<Object> wire = rest.remove(fold(field.getName()));
            if (wire != null && object != null) {
                field.set(object, field(wire, field.getGenericType()));
            }
        }
        if (!rest.isEmpty()) {
            throw new Unfit(raw.getSimpleName() + " has no field " + rest.keySet().iterator().next());
        }
        return object;
    }

    private static Object field(List<Object> wire, Type type) throws ReflectiveOperationException {
        boolean none = wire == null || wire.get(0).equals("null");
        return none && Api.raw(type) != Optional.class ? zero(Api.raw(type)) : decode(none ? Wire.of("null") : wire, type);
    }

    /** Returns a new object, by the constructor without parameters if there is one. */
    static Object blank(Class<?> raw) throws ReflectiveOperationException {
        try {
            Constructor<?> constructor = raw.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (NoSuchMethodException e) {
            Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            unsafe.setAccessible(true);
            return unsafe.getType().getMethod("allocateInstance", Class.class).invoke(unsafe.get(null), raw);
        }
    }
}
