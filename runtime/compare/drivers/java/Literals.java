package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Spells values as Java expressions, for the tests that go with a translation. */
final class Literals {
    /** Is in the literal of a value that has none. */
    private static final String UNWRITABLE = "\0";

    private Literals() {}

    static List<Object> arguments(Object[] args, Parameter[] params) {
        List<Object> all = new ArrayList<>();
        for (int i = 0; i < args.length; i++) {
            String literal = of(args[i], params[i].getParameterizedType());
            // A cast chooses among overloads.
            all.add(args[i] == null ? "(" + name(params[i].getType()) + ") null" : literal);
        }
        return all;
    }

    private static String name(Class<?> type) {
        String name = type.getCanonicalName();
        if (name == null || Modifier.isPrivate(type.getModifiers())) {
            return UNWRITABLE;
        }
        return type.getPackageName().isEmpty() ? name : name.replace(type.getPackageName() + ".", "");
    }

    static String of(Object value, Type declared) {
        if (value == null || value instanceof Boolean || value instanceof Integer) {
            return String.valueOf(value);
        }
        Class<?> type = value.getClass();
        switch (Api.isOwn(type) ? "" : type.getSimpleName()) {
            case "Long": return value + "L";
            case "Short": case "Byte": return "(" + type.getSimpleName().toLowerCase(java.util.Locale.ROOT) + ") " + value;
            case "Double": case "Float":
                return Double.isFinite(((Number) value).doubleValue()) ? value + (type == Float.class ? "f" : "") : UNWRITABLE;
            case "Character": return quote(value.toString(), '\'');
            case "String": return quote((String) value, '"');
            case "BigInteger": case "BigDecimal": return "new " + type.getSimpleName() + "(\"" + value + "\")";
            case "LocalDate": case "LocalDateTime": case "Instant": case "OffsetDateTime": return type.getSimpleName() + ".parse(\"" + value + "\")";
            case "Optional": return ((Optional<?>) value).map(inner -> "Optional.of(" + of(inner, Api.argument(declared, 0)) + ")").orElse("Optional.empty()");
            default: return value instanceof Enum ? name(((Enum<?>) value).getDeclaringClass()) + "." + ((Enum<?>) value).name() : composite(value, declared);
        }
    }

    private static String composite(Object value, Type declared) {
        Class<?> type = value.getClass();
        List<String> parts = new ArrayList<>();
        if (type.isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                parts.add(of(Array.get(value, i), type.getComponentType()));
            }
            return "new " + name(type) + " {" + String.join(", ", parts) + "}";
        }
        if (value instanceof Map) {
            ((Map<?, ?>) value).forEach((key, item) -> parts.add("Map.entry(" + of(key, Api.argument(declared, 0)) + ", " + of(item, Api.argument(declared, 1)) + ")"));
            // The order of a map that is given may matter, and Map.ofEntries has none.
            boolean writable = Api.raw(declared).isAssignableFrom(java.util.HashMap.class) && (declared == Object.class || parts.size() < 2);
            return writable && !parts.toString().contains("null") ? "new HashMap<>(Map.ofEntries(" + String.join(", ", parts) + "))" : UNWRITABLE;
        }
        if (value instanceof List || value instanceof Set) {
            for (Object item : (Collection<?>) value) {
                parts.add(item == null && ((Collection<?>) value).size() == 1 ? UNWRITABLE : of(item, Api.argument(declared, 0)));
            }
            boolean single = parts.size() == 1 && parts.get(0).endsWith("}"); // Arrays.asList would spread one array
            String items = (single ? "Collections.singletonList(" : "Arrays.asList(") + String.join(", ", parts) + ")";
            if (declared == Object.class) {
                return value instanceof Set ? "new HashSet<>(" + items + ")" : items;
            }
            return "new " + type.getSimpleName() + "<>(" + items + ")";
        }
        if (!Api.isRecord(type)) {
            return UNWRITABLE;
        }
        for (Field field : Api.fields(type)) {
            try {
                parts.add(of(field.get(value), field.getGenericType()));
            } catch (IllegalAccessException e) {
                return UNWRITABLE;
            }
        }
        return "new " + name(type) + (type.getTypeParameters().length > 0 ? "<>(" : "(") + String.join(", ", parts) + ")";
    }

    private static String quote(String text, char quote) {
        StringBuilder out = new StringBuilder().append(quote);
        for (char c : text.toCharArray()) {
            int special = "\n\r\t\\\"'".indexOf(c);
            if (special >= 0 && (special < 4 || c == quote)) {
                out.append('\\').append("nrt\\\"'".charAt(special));
            } else if (c < ' ' || c > '~') {
                out.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
            } else {
                out.append(c);
            }
        }
        return out.append(quote).toString();
    }
}
