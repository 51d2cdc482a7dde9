package vouchdriver;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Turns the operands of comparisons into the protocol's values, without running any of the project's code. */
final class Operands {
    private static final int MAX_LENGTH = 200;

    /** How many keys of a table are read, to be sorted. */
    private static final int MAX_READ = 4096;

    /** The platform's collections that hold their items themselves, and are no view of one that may be the code's. */
    private static final Set<String> TABLES = Set.of(
        "java.util.ArrayDeque", "java.util.ArrayList", "java.util.Arrays$ArrayList", "java.util.EnumMap",
        "java.util.HashMap", "java.util.HashMap$KeySet", "java.util.HashSet", "java.util.Hashtable",
        "java.util.LinkedHashMap", "java.util.LinkedHashMap$LinkedKeySet", "java.util.LinkedHashSet",
        "java.util.LinkedList", "java.util.RegularEnumSet", "java.util.TreeMap", "java.util.TreeSet",
        "java.util.concurrent.ConcurrentHashMap");

    /** Whether the project has no collection class that one of the platform's wrappers could call. */
    private static final boolean MAY_READ_WRAPPERS = Boolean.getBoolean("vouch.readWrappers");

    private Operands() {}

    static void addPair(Tally tally, int site, Object left, Object right) {
        Object subject = encode(left);
        Object other = encode(right);
        if (subject != null && other != null) {
            tally.addOperands(site, List.of(subject, other), subject, List.of(other));
        }
    }

    static void addCall(Tally tally, int site, Object receiver, Object argument) {
        if (!isReadableTable(receiver)) {
            addPair(tally, site, receiver, argument);
            return;
        }
        Object key = encode(argument);
        if (key == null || tally.hasOperands(site, key)) {
            return;
        }
        try {
            Collection<?> keys = receiver instanceof Map ? ((Map<?, ?>) receiver).keySet() : (Collection<?>) receiver;
            tally.addOperands(site, key, key, first(tally.maxKeys, encodeSorted(keys)));
        } catch (RuntimeException e) {
            return; // another thread is changing the table
        }
    }

    static void addSwitch(Tally tally, int site, Object selector, String cases) {
        Object subject = encode(selector);
        if (subject != null && !tally.hasOperands(site, subject)) {
            tally.addOperands(site, subject, subject, first(tally.maxKeys, Json.asList(Json.parse(cases))));
        }
    }

    private static List<Object> first(int count, List<Object> items) {
        return items.subList(0, Math.min(count, items.size()));
    }

    private static boolean isReadableTable(Object value) {
        if (!(value instanceof Map || value instanceof Collection)) {
            return false;
        }
        String name = value.getClass().getName();
        if (value.getClass() == TreeSet.class && ((TreeSet<?>) value).comparator() != null) {
            return false; // it may be a range of another set, whose ends the comparator finds
        }
        return TABLES.contains(name)
            || name.startsWith("java.util.ImmutableCollections$")
            || MAY_READ_WRAPPERS && name.startsWith("java.util.Collections$Unmodifiable");
    }

    /** Sorts, because the order of Map.of and Set.of differs from one process to the next. */
    private static List<Object> encodeSorted(Collection<?> keys) {
        Map<String, Object> sorted = new TreeMap<>();
        Iterator<?> iterator = keys.iterator();
        for (int count = 0; count < MAX_READ && iterator.hasNext(); count++) {
            Object key = encode(iterator.next());
            if (key != null) {
                sorted.put(key.toString(), key);
            }
        }
        return new ArrayList<>(sorted.values());
    }

    /** Returns a number, a character, a short string or the name of an enum's member as a value, or else null. */
    static Object encode(Object value) {
        if (value instanceof String) {
            return ((String) value).length() > MAX_LENGTH ? null : List.of("string", value);
        }
        if (value instanceof Enum) {
            return List.of("string", ((Enum<?>) value).name());
        }
        if (value instanceof Character) {
            return List.of("char", Integer.toString((Character) value));
        }
        if (!Double.isFinite(approximate(value))) {
            return null;
        }
        boolean isFloat = value instanceof Double || value instanceof Float || value instanceof BigDecimal;
        return List.of(isFloat ? "float" : "int", value.toString());
    }

    /** Returns one of the platform's numbers as a double, or NaN for another value or one that is slow to convert. */
    static double approximate(Object value) {
        if (value == null) {
            return Double.NaN;
        }
        Class<?> type = value.getClass();
        boolean isBoxed = type == Integer.class || type == Long.class || type == Short.class || type == Byte.class
            || type == Double.class || type == Float.class;
        boolean isShortDecimal = type == BigDecimal.class && ((BigDecimal) value).precision() <= MAX_LENGTH;
        return isBoxed || isShortDecimal || type == BigInteger.class ? ((Number) value).doubleValue() : Double.NaN;
    }
}
