package vouchdriver;

import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Finds the widest integer type in a declared type, and in all that it holds. */
final class ResultBits {
    private static final int UNBOUNDED = Integer.MAX_VALUE;

    /** The sizes of the platform's types that are or hold integers, by their simple names. */
    private static final Map<String, Integer> SIZES = Map.ofEntries(
        Map.entry("byte", Byte.SIZE),
        Map.entry("Byte", Byte.SIZE),
        Map.entry("short", Short.SIZE),
        Map.entry("Short", Short.SIZE),
        Map.entry("int", Integer.SIZE),
        Map.entry("Integer", Integer.SIZE),
        Map.entry("OptionalInt", Integer.SIZE),
        Map.entry("IntStream", Integer.SIZE),
        Map.entry("long", Long.SIZE),
        Map.entry("Long", Long.SIZE),
        Map.entry("OptionalLong", Long.SIZE),
        Map.entry("LongStream", Long.SIZE));

    private final Set<Type> seen = new HashSet<>();

    private ResultBits() {}

    /** Returns 0 if a type has no integers, or may have one of any size. */
    static int of(Type type) {
        int bits = new ResultBits().widest(type);
        return bits == UNBOUNDED ? 0 : bits;
    }

    private int widest(Type type) {
        Class<?> raw = Types.raw(type);
        if (!seen.add(type) || raw.isEnum() || raw == byte[].class) {
            return 0;
        }
        if (raw.isArray()) {
            return widest(Types.argument(type, 0));
        }
        if (raw.isAssignableFrom(BigInteger.class)) {
            return UNBOUNDED;
        }
        int bits = Types.isOwn(raw) ? 0 : SIZES.getOrDefault(raw.getSimpleName(), 0);
        if (type instanceof ParameterizedType) {
            for (Type argument : ((ParameterizedType) type).getActualTypeArguments()) {
                bits = Math.max(bits, widest(argument));
            }
        }
        for (Field field : Types.fields(raw)) {
            // A field whose type is a parameter of its class has been counted with the arguments.
            if (!(type instanceof ParameterizedType && field.getGenericType() instanceof TypeVariable)) {
                bits = Math.max(bits, widest(field.getGenericType()));
            }
        }
        return bits;
    }
}
