package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Type;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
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

/**
 * Turns the host's values into those of the types that a method declares.
 *
 * <p>The private methods return null for a value that does not fit, and {@link #decode} reports that.
 */
final class Decoder {
    private Decoder() {}

    static Object decode(Value value, Type type) throws ReflectiveOperationException {
        Class<?> raw = Types.raw(type);
        if (raw == Optional.class) {
            boolean isEmpty = value.is("null") || value.is("absent");
            return isEmpty ? Optional.empty() : Optional.of(decode(value, Types.argument(type, 0)));
        }
        if (value.is("absent")) {
            return leftOut(raw);
        }
        if (value.is("null") && !raw.isPrimitive()) {
            return null;
        }
        Object decoded = raw.isEnum() ? toConstant(value, raw) : convert(value, type, raw);
        if (decoded == null || !raw.isPrimitive() && !raw.isInstance(decoded)) {
            throw new Mismatch(raw.getSimpleName() + " takes no " + value.kind);
        }
        return decoded;
    }

    /** Returns what stands for an argument that is left out: no variadic arguments, default options, or zero. */
    private static Object leftOut(Class<?> raw) throws ReflectiveOperationException {
        if (raw.isArray()) {
            return Array.newInstance(raw.getComponentType(), 0);
        }
        return Types.isConcrete(raw) ? Instances.withFields(raw, Map.of()) : zero(raw);
    }

    /** Returns the value that a field of a type has before it is set. */
    static Object zero(Class<?> raw) {
        return Array.get(Array.newInstance(raw, 1), 0);
    }

    private static Object convert(Value value, Type type, Class<?> raw) throws ReflectiveOperationException {
        switch (value.kind) {
            case "bool":
            case "int":
            case "float":
            case "char":
            case "string":
            case "bytes":
            case "date":
                return Scalars.decode(value, raw);
            case "enum":
                return fromMember(value, type);
            case "list":
            case "tuple":
            case "set":
                return fromItems(value.items(), type, raw);
            case "map":
            case "object":
                return Types.isOwn(raw) ? toObject(value.items(), raw) : toMap(value.items(), type, raw);
            default:
                return null;
        }
    }

    private static Object toConstant(Value value, Class<?> raw) {
        Object[] constants = raw.getEnumConstants();
        List<String> names = new ArrayList<>();
        for (Object constant : constants) {
            names.add(((Enum<?>) constant).name());
        }
        int index = -1;
        if (value.is("string")) {
            index = Host.matchMember(value.text(), "", raw, names);
        } else if (value.is("enum")) {
            index = Host.matchMember(value.memberName(), value.text(), raw, names);
        }
        return index < 0 ? null : constants[index];
    }

    /** Converts a member of the other side's enum where this side has none: to its value, or else to its name. */
    private static Object fromMember(Value member, Type type) throws ReflectiveOperationException {
        Value value = member.items().get(0);
        if (Types.raw(type) == String.class && !value.is("string")) {
            return member.memberName().toLowerCase(Locale.ROOT);
        }
        return decode(value, type);
    }

    private static Object fromItems(List<Value> values, Type type, Class<?> raw) throws ReflectiveOperationException {
        if (Types.isOwn(raw) && !raw.isArray()) {
            return fromTuple(values, raw);
        }
        boolean isPair = raw == Map.Entry.class;
        List<Object> items = new ArrayList<>();
        for (Value value : values) {
            items.add(decode(value, Types.argument(type, isPair ? items.size() : 0)));
        }
        if (isPair) {
            return items.size() == 2 ? new AbstractMap.SimpleEntry<>(items.get(0), items.get(1)) : null;
        }
        if (raw.isArray()) {
            return toArray(items, raw.getComponentType());
        }
        if (raw == Iterator.class) {
            return items.iterator();
        }
        return raw == Stream.class ? items.stream() : toCollection(items, raw);
    }

    /** Makes an object of a tuple that has an item for each of its fields. */
    private static Object fromTuple(List<Value> items, Class<?> raw) throws ReflectiveOperationException {
        List<String> names = Types.fieldNames(raw);
        if (items.isEmpty() || items.size() != names.size()) {
            return null;
        }
        Map<String, Value> fields = new LinkedHashMap<>();
        for (int i = 0; i < items.size(); i++) {
            fields.put(names.get(i), items.get(i));
        }
        return Instances.withFields(raw, fields);
    }

    private static Object toArray(List<Object> items, Class<?> element) {
        Object array = Array.newInstance(element, items.size());
        for (int i = 0; i < items.size(); i++) {
            Array.set(array, i, items.get(i));
        }
        return array;
    }

    private static Object toCollection(List<Object> items, Class<?> raw) {
        if (raw.isInstance(items)) {
            return items;
        }
        List<Collection<Object>> candidates =
            List.of(new LinkedHashSet<>(), new LinkedList<>(), new TreeSet<>(), new PriorityQueue<>());
        for (Collection<Object> collection : candidates) {
            if (raw.isInstance(collection)) {
                collection.addAll(items);
                return collection;
            }
        }
        return null;
    }

    private static Object toObject(List<Value> pairs, Class<?> raw) throws ReflectiveOperationException {
        if (!Types.isConcrete(raw)) {
            return null;
        }
        Map<String, Value> fields = new LinkedHashMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            fields.put(pairs.get(i).text(), pairs.get(i + 1));
        }
        return Instances.withFields(raw, fields);
    }

    private static Object toMap(List<Value> pairs, Type type, Class<?> raw) throws ReflectiveOperationException {
        Map<Object, Object> map = raw.isAssignableFrom(LinkedHashMap.class) ? new LinkedHashMap<>() : new TreeMap<>();
        Type keyType = Types.argument(type, 0);
        boolean hasIntegerKeys = "int".equals(Types.scalarKind(Types.raw(keyType)));
        for (int i = 0; i < pairs.size(); i += 2) {
            Value key = pairs.get(i);
            if (hasIntegerKeys && key.is("string")) {
                key = new Value(List.of("float", key.text())); // JSON and JavaScript have only strings for keys
            }
            map.put(decode(key, keyType), decode(pairs.get(i + 1), Types.argument(type, 1)));
        }
        return map;
    }
}
