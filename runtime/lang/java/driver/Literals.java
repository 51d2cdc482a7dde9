package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Spells values as Java expressions, for the tests that go with a translation. */
final class Literals {
    /** Stands for a value that has no expression. The host drops an example that has it anywhere. */
    private static final String UNWRITABLE = "\0";

    private static final String ESCAPED_CHARACTERS = "\n\r\t\\";
    private static final String ESCAPE_LETTERS = "nrt\\";

    private Literals() {}

    static List<Object> arguments(Object[] args, Parameter[] parameters) {
        List<Object> literals = new ArrayList<>();
        for (int i = 0; i < args.length; i++) {
            if (args[i] == null) {
                literals.add("(" + nameOf(parameters[i].getType()) + ") null"); // the cast chooses among overloads
            } else {
                literals.add(of(args[i], parameters[i].getParameterizedType()));
            }
        }
        return literals;
    }

    /** Returns a class's name without its package. */
    private static String nameOf(Class<?> type) {
        String name = type.getCanonicalName();
        if (name == null || Modifier.isPrivate(type.getModifiers())) {
            return UNWRITABLE;
        }
        return type.getPackageName().isEmpty() ? name : name.replace(type.getPackageName() + ".", "");
    }

    /** Returns an expression of a declared type. That is Object for a result, which only has to be equal. */
    static String of(Object value, Type declared) {
        if (value == null) {
            return "null";
        }
        if (Types.scalarKind(value.getClass()) != null && !value.getClass().isArray()) {
            return scalar(value);
        }
        if (value instanceof Enum) {
            Enum<?> constant = (Enum<?>) value;
            return nameOf(constant.getDeclaringClass()) + "." + constant.name();
        }
        if (value instanceof Optional) {
            Object inner = ((Optional<?>) value).orElse(null);
            return inner == null ? "Optional.empty()" : "Optional.of(" + of(inner, Types.argument(declared, 0)) + ")";
        }
        if (value.getClass().isArray()) {
            return array(value);
        }
        if (value instanceof Map) {
            return map((Map<?, ?>) value, declared);
        }
        if (value instanceof List || value instanceof Set) {
            return collection((Collection<?>) value, declared);
        }
        return Types.isRecord(value.getClass()) ? newRecord(value) : UNWRITABLE;
    }

    private static String scalar(Object value) {
        String type = value.getClass().getSimpleName();
        switch (type) {
            case "Boolean":
            case "Integer":
                return value.toString();
            case "Long":
                return value + "L";
            case "Short":
                return "(short) " + value;
            case "Byte":
                return "(byte) " + value;
            case "Double":
                return Double.isFinite((Double) value) ? value.toString() : UNWRITABLE;
            case "Float":
                return Float.isFinite((Float) value) ? value + "f" : UNWRITABLE;
            case "Character":
                return quote(value.toString(), '\'');
            case "String":
                return quote((String) value, '"');
            case "BigInteger":
            case "BigDecimal":
                return "new " + type + "(\"" + value + "\")";
            case "LocalDate":
            case "LocalDateTime":
            case "Instant":
            case "OffsetDateTime":
                return type + ".parse(\"" + value + "\")";
            default:
                return UNWRITABLE;
        }
    }

    private static String array(Object array) {
        List<String> items = new ArrayList<>();
        for (int i = 0; i < Array.getLength(array); i++) {
            items.add(of(Array.get(array, i), array.getClass().getComponentType()));
        }
        return "new " + nameOf(array.getClass()) + " {" + String.join(", ", items) + "}";
    }

    private static String map(Map<?, ?> map, Type declared) {
        // The order of a map that is given may matter, and Map.ofEntries has none.
        boolean orderMayMatter = declared != Object.class && map.size() > 1;
        if (orderMayMatter || !Types.raw(declared).isAssignableFrom(HashMap.class)) {
            return UNWRITABLE;
        }
        List<String> entries = new ArrayList<>();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            if (entry.getKey() == null || entry.getValue() == null) {
                return UNWRITABLE; // Map.entry refuses null
            }
            String key = of(entry.getKey(), Types.argument(declared, 0));
            String item = of(entry.getValue(), Types.argument(declared, 1));
            entries.add("Map.entry(" + key + ", " + item + ")");
        }
        return "new HashMap<>(Map.ofEntries(" + String.join(", ", entries) + "))";
    }

    private static String collection(Collection<?> collection, Type declared) {
        List<String> items = new ArrayList<>();
        String factory = "Arrays.asList";
        for (Object item : collection) {
            items.add(of(item, Types.argument(declared, 0)));
            // Arrays.asList takes a lone array, or a lone null, for all of its items.
            if (collection.size() == 1 && item == null) {
                return UNWRITABLE;
            }
            if (collection.size() == 1 && item.getClass().isArray()) {
                factory = "Collections.singletonList";
            }
        }
        String list = factory + "(" + String.join(", ", items) + ")";
        if (declared != Object.class) {
            return "new " + collection.getClass().getSimpleName() + "<>(" + list + ")";
        }
        return collection instanceof Set ? "new HashSet<>(" + list + ")" : list;
    }

    private static String newRecord(Object value) {
        Class<?> type = value.getClass();
        List<String> components = new ArrayList<>();
        for (Field field : Types.fields(type)) {
            components.add(of(Types.read(field, value), field.getGenericType()));
        }
        String diamond = type.getTypeParameters().length > 0 ? "<>" : "";
        return "new " + nameOf(type) + diamond + "(" + String.join(", ", components) + ")";
    }

    private static String quote(String text, char quote) {
        StringBuilder out = new StringBuilder().append(quote);
        for (char c : text.toCharArray()) {
            int escape = ESCAPED_CHARACTERS.indexOf(c);
            if (c == quote) {
                out.append('\\').append(c);
            } else if (escape >= 0) {
                out.append('\\').append(ESCAPE_LETTERS.charAt(escape));
            } else if (Json.isPrintable(c)) {
                out.append(c);
            } else {
                out.append(Json.unicodeEscape(c));
            }
        }
        return out.append(quote).toString();
    }
}
