package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Type;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.ListIterator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Turns the values of one input into those of the types that a method declares.
 *
 * <p>The private methods return null for a value that does not fit, and {@link #decode} reports that.
 */
final class Decoder {
    /** The results of the input's kept calls, by their indexes. */
    final Map<Integer, Object> kept = new ConcurrentHashMap<>();

    private final Options options;
    private final Pipes pipes;

    Decoder(Options options, Pipes pipes) {
        this.options = options;
        this.pipes = pipes;
    }

    /** Decodes a value. Whatever fails on the way, such as a constructor or a TreeSet, makes it a mismatch. */
    Object decodeOrMismatch(Value value, Type type) {
        try {
            return decode(value, type);
        } catch (Mismatch e) {
            throw e;
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw Failure.asMismatch(e, Types.raw(type));
        }
    }

    private Object decode(Value value, Type type) throws ReflectiveOperationException {
        Class<?> raw = Types.raw(type);
        if (Types.isOptional(raw)) {
            boolean isEmpty = value.is("null") || value.is("absent");
            return toOptional(isEmpty ? null : decode(value, Types.argument(type, 0)), raw);
        }
        if (Types.isFuture(raw)) {
            return CompletableFuture.completedFuture(decode(value, Types.argument(type, 0)));
        }
        if (value.is("absent")) {
            return leftOut(type, raw);
        }
        if (value.is("null") && !raw.isPrimitive()) {
            return null;
        }
        Object decoded = convert(value, type, raw);
        if (decoded == null || !raw.isPrimitive() && !raw.isInstance(decoded)) {
            throw new Mismatch(raw.getSimpleName() + " takes no " + value.kind);
        }
        return decoded;
    }

    private static Object toOptional(Object item, Class<?> raw) {
        if (raw == OptionalInt.class) {
            return item == null ? OptionalInt.empty() : OptionalInt.of((Integer) item);
        }
        if (raw == OptionalLong.class) {
            return item == null ? OptionalLong.empty() : OptionalLong.of((Long) item);
        }
        if (raw == OptionalDouble.class) {
            return item == null ? OptionalDouble.empty() : OptionalDouble.of((Double) item);
        }
        return Optional.ofNullable(item);
    }

    /** Returns what stands for an argument that is left out: no variadic arguments, default options, or zero. */
    private Object leftOut(Type type, Class<?> raw) throws ReflectiveOperationException {
        if (raw.isArray()) {
            return Array.newInstance(raw.getComponentType(), 0);
        }
        Constructor<?> constructor = Members.defaultConstructor(raw);
        if (constructor != null) {
            return constructor.newInstance();
        }
        return Types.isRecord(raw) ? fill(type, Map.of()) : unset(raw);
    }

    /** Returns the zero of plain data. Null is no stand-in for an object, a callback, a stream or a time zone. */
    private static Object unset(Class<?> raw) {
        String kind = Types.scalarKind(raw);
        boolean isData = kind != null && !kind.equals("any") || raw.isArray() || raw.isEnum()
            || Collection.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw);
        if (!isData || Names.typeOf(raw) != null) {
            throw new Mismatch("no " + raw.getSimpleName() + " is given");
        }
        return zero(raw);
    }

    /** Returns the value that a field of a type has before it is set. */
    private static Object zero(Class<?> raw) {
        return Array.get(Array.newInstance(raw, 1), 0);
    }

    private Object convert(Value value, Type type, Class<?> raw) throws ReflectiveOperationException {
        if (raw.isEnum() && !value.is("result")) {
            return toConstant(value, raw);
        }
        switch (value.kind) {
            case "string":
            case "bytes":
                return Pipes.readerKind(raw) == null ? Scalars.decode(value, raw) : Pipes.newReader(value, raw);
            case "bool":
            case "int":
            case "float":
            case "char":
            case "date":
            case "decimal":
            case "duration":
            case "uuid":
            case "path":
            case "url":
            case "regex":
                return Scalars.decode(value, raw);
            case "enum":
                return fromMember(value, type);
            case "list":
            case "tuple":
            case "set":
                return fromItems(value.items(), type, raw);
            case "map":
            case "object":
                return fromEntries(value, type, raw);
            case "result":
                return fromResult(kept.get(Integer.valueOf(value.text())), raw);
            case "callback":
                return Callbacks.create(value.text(), type, this, options);
            case "writer":
                return pipes.newWriter(raw);
            default:
                return null;
        }
    }

    private static Object fromResult(Object result, Class<?> raw) {
        return raw.isPrimitive() && !zero(raw).getClass().isInstance(result) ? null : result;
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
    private Object fromMember(Value member, Type type) throws ReflectiveOperationException {
        Value value = member.items().get(0);
        if (Types.raw(type) == String.class && !value.is("string")) {
            return member.memberName().toLowerCase(Locale.ROOT);
        }
        return decode(value, type);
    }

    private Object fromItems(List<Value> values, Type type, Class<?> raw) throws ReflectiveOperationException {
        if (Types.isOwn(raw) && !raw.isArray()) {
            return fromTuple(values, type);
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
        if (raw == Iterator.class || raw == ListIterator.class) {
            return items.listIterator();
        }
        if (raw == Enumeration.class) {
            return Collections.enumeration(items);
        }
        return BaseStream.class.isAssignableFrom(raw) ? toStream(items, raw) : toCollection(items, raw);
    }

    private static Object toStream(List<Object> items, Class<?> raw) {
        if (raw == IntStream.class) {
            return IntStream.of((int[]) toArray(items, int.class));
        }
        if (raw == LongStream.class) {
            return LongStream.of((long[]) toArray(items, long.class));
        }
        return raw == DoubleStream.class ? DoubleStream.of((double[]) toArray(items, double.class)) : items.stream();
    }

    /** Makes an object of a tuple that has an item for each of its fields. */
    private Object fromTuple(List<Value> items, Type type) throws ReflectiveOperationException {
        Recipe recipe = Recipe.of(Types.raw(type));
        if (recipe == null || items.isEmpty() || items.size() != recipe.names.size()) {
            return null;
        }
        Map<String, Value> fields = new LinkedHashMap<>();
        for (int i = 0; i < items.size(); i++) {
            fields.put(recipe.names.get(i), items.get(i));
        }
        return fill(type, fields);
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
        List<Collection<Object>> candidates = List.of(
            new LinkedHashSet<>(), new LinkedList<>(), new TreeSet<>(), new PriorityQueue<>(), new ArrayDeque<>());
        for (Collection<Object> collection : candidates) {
            if (raw.isInstance(collection)) {
                collection.addAll(items);
                return collection;
            }
        }
        return null;
    }

    private Object fromEntries(Value value, Type type, Class<?> raw) throws ReflectiveOperationException {
        if (Stubs.fits(value, raw)) {
            return Stubs.create(value, type, this, options);
        }
        List<Value> parts = value.items();
        if (Types.isSequence(raw)) {
            List<Value> pairs = new ArrayList<>();
            for (int i = 0; i < parts.size(); i += 2) {
                pairs.add(Value.pair(parts.get(i), parts.get(i + 1)));
            }
            return value.is("map") ? fromItems(pairs, type, raw) : null;
        }
        if (!Types.isOwn(raw)) {
            return toMap(parts, type, raw);
        }
        Map<String, Value> fields = new LinkedHashMap<>();
        for (int i = 0; i < parts.size(); i += 2) {
            fields.put(parts.get(i).text(), parts.get(i + 1));
        }
        return fill(type, fields);
    }

    /** Makes an object by its class's recipe. The host says which of its names each given field stands for. */
    private Object fill(Type type, Map<String, Value> given) throws ReflectiveOperationException {
        Class<?> raw = Types.raw(type);
        Recipe recipe = Recipe.of(raw);
        if (recipe == null) {
            throw new Mismatch(raw.getSimpleName() + " is not made from its fields");
        }
        Map<Integer, Object> values = new HashMap<>();
        for (Map.Entry<String, Value> entry : given.entrySet()) {
            int index = Host.matchField(entry.getKey(), raw, recipe.names);
            if (index < 0) {
                throw new Mismatch(raw.getSimpleName() + " has no field " + entry.getKey());
            }
            values.put(index, decodeField(entry.getValue(), Generics.resolve(recipe.types.get(index), type)));
        }
        for (int i = 0; i < recipe.names.size() && !recipe.isBean(); i++) {
            if (!values.containsKey(i)) {
                values.put(i, missingComponent(raw, recipe.names.get(i), Types.raw(recipe.types.get(i))));
            }
        }
        return recipe.make(values);
    }

    /** Returns what a record has for a component that is not given. A constructor of another class needs all. */
    private static Object missingComponent(Class<?> owner, String name, Class<?> raw) {
        if (!Types.isRecord(owner)) {
            throw new Mismatch(owner.getSimpleName() + " needs the field " + name);
        }
        if (Types.isOptional(raw)) {
            return toOptional(null, raw);
        }
        // A list or a tree ends in null. Among options, a callback that is null is one that is left out.
        return raw == owner || Callbacks.methodOf(raw) != null ? null : unset(raw);
    }

    /** Decodes the value of a field, where null is zero if the field is primitive. */
    private Object decodeField(Value value, Type type) throws ReflectiveOperationException {
        Class<?> raw = Types.raw(type);
        return value.is("null") && raw.isPrimitive() ? zero(raw) : decode(value, type);
    }

    private Object toMap(List<Value> pairs, Type type, Class<?> raw) throws ReflectiveOperationException {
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
