package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Spells values as Java expressions, for the tests that go with a translation. */
final class Literals {
    /** Stands for a value that has no expression. The host drops an example that has it anywhere. */
    static final String UNWRITABLE = "\0";

    /** Some of the classes whose imports vouch adds to a test. */
    private static final Set<String> COMMON = Set.of("List", "Map", "Set", "Collection", "Optional", "BigDecimal",
        "BigInteger", "RoundingMode", "Duration", "Instant", "LocalDate", "LocalDateTime", "OffsetDateTime");

    /** The most getters that a test calls on one result. */
    private static final int MAX_VIEWS = 8;

    private static final String ESCAPED_CHARACTERS = "\n\r\t\\";
    private static final String ESCAPE_LETTERS = "nrt\\";

    /** The expression that made each kept object. It is dropped at the object's first use, which may change it. */
    private final Map<Object, String> expressions = new IdentityHashMap<>();

    /** The package of the test, which is that of the class being called. */
    private String home = "";

    /** The expression of the call being made. */
    private String call = UNWRITABLE;

    /** Returns the expression that has made an object, or "" if there is none. */
    String makerOf(Object object) {
        return expressions.getOrDefault(object, "");
    }

    /** Begins a call, and returns its arguments. */
    List<String> begin(Callee callee, Object receiver, Object[] args) {
        home = callee.owner.getPackageName();
        String target = callee.hasReceiver() ? expressions.remove(receiver) : nameOf(callee.owner);
        List<String> literals = arguments(args, callee.parameterTypes);
        List<String> passed = literals;
        if (callee.form == Callee.Form.UNBOUND) {
            target = literals.get(0);
            passed = literals.subList(1, literals.size());
        }
        call = target == null ? UNWRITABLE : expression(callee, target, "(" + String.join(", ", passed) + ")");
        if (callee.form == Callee.Form.UNBOUND && callee.member instanceof Field) {
            return List.of(UNWRITABLE); // a test would take it for a method
        }
        return literals;
    }

    /** Notes the object that the call has made. */
    void keep(Object result) {
        if (Types.isOwn(result.getClass())) {
            expressions.put(result, call);
        }
    }

    /** Returns an expression that a callee's result equals. */
    String result(Object value, Callee callee) {
        Class<?> declared = Types.raw(callee.resultType);
        boolean isHiddenArray = value != null && value.getClass().isArray() && !declared.isArray();
        return Types.isFuture(declared) || isHiddenArray || holdsArray(value) ? UNWRITABLE : of(value, Object.class);
    }

    /** Reports whether a value has an array where equals would compare it by its identity. */
    private static boolean holdsArray(Object value) {
        List<Object> parts = new ArrayList<>();
        if (value instanceof List || value instanceof Set) {
            parts.addAll((Collection<?>) value);
        } else if (value instanceof Map) {
            parts.addAll(((Map<?, ?>) value).values());
        } else if (value instanceof Optional) {
            parts.add(((Optional<?>) value).orElse(null));
        } else if (value != null && Types.isRecord(value.getClass())) {
            Types.fields(value.getClass()).forEach(field -> parts.add(Types.read(field, value)));
        }
        return parts.stream().anyMatch(part -> part != null && (part.getClass().isArray() || holdsArray(part)));
    }

    /** Returns what each getter that a test can call shows of an object. */
    List<Object> views(Object value, Type declared, List<Map.Entry<String, Callee>> getters) {
        List<Object> views = new ArrayList<>();
        for (Map.Entry<String, Callee> entry : getters) {
            Callee getter = entry.getValue();
            boolean isAtHand = getter.owner == Types.raw(declared) && getter.form == Callee.Form.PLAIN;
            if (!isAtHand || !Members.isPublic(getter.member) || views.size() == MAX_VIEWS) {
                continue;
            }
            String shown;
            try {
                shown = result(getter.invoke(value, new Object[0]), getter);
            } catch (ReflectiveOperationException | RuntimeException e) {
                continue; // it shows nothing of this object
            }
            if (!shown.contains(UNWRITABLE)) {
                String member = getter.member.getName() + (getter.member instanceof Field ? "" : "()");
                views.add(Json.object("member", member, "type", typeOf(getter.resultType), "value", shown));
            }
        }
        return views;
    }

    /** Returns the arguments whose encodings differ after a call, with "" for the others. */
    List<String> changed(Object[] args, List<Object> before, List<Object> after) {
        List<String> changed = new ArrayList<>();
        for (int i = 0; i < args.length; i++) {
            String text = after.get(i).equals(before.get(i)) || holdsArray(args[i]) ? "" : of(args[i], Object.class);
            changed.add(text.contains(UNWRITABLE) ? "" : text);
        }
        return changed;
    }

    /** Returns the narrowest class of an error that a test can name. */
    String catchableType(Throwable thrown) {
        Class<?> type = thrown.getClass();
        while (!isVisible(type) || nameOf(type).contains(UNWRITABLE)) {
            type = type.getSuperclass();
        }
        return nameOf(type);
    }

    private boolean isVisible(Class<?> type) {
        boolean isExported = type.getModule().isExported(type.getPackageName());
        return Modifier.isPublic(type.getModifiers()) && isExported || type.getPackageName().equals(home);
    }

    List<String> typesOf(Type... types) {
        List<String> names = new ArrayList<>();
        for (Type type : types) {
            names.add(typeOf(type));
        }
        return names;
    }

    /** Returns a type as a variable is declared with it. One with a wildcard or a type variable is unwritable. */
    private String typeOf(Type type) {
        if (type instanceof ParameterizedType) {
            List<String> arguments = typesOf(((ParameterizedType) type).getActualTypeArguments());
            return nameOf(Types.raw(type)) + "<" + String.join(", ", arguments) + ">";
        }
        return type instanceof Class ? nameOf((Class<?>) type) : UNWRITABLE;
    }

    private static String expression(Callee callee, String target, String arguments) {
        Class<?> result = Types.raw(callee.resultType);
        boolean isWrapped = Types.isOptional(result) || Types.isFuture(result);
        if (!Members.isPublic(callee.member) || !Project.isExported(callee.owner) || isWrapped) {
            return UNWRITABLE;
        }
        // A generic's arguments are not inferred from the end of a chain of calls.
        if (!(callee.resultType instanceof Class) || result.getTypeParameters().length > 0) {
            return UNWRITABLE;
        }
        if (callee.isConstructor()) {
            return "new " + target + arguments;
        }
        return target + "." + callee.member.getName() + (callee.member instanceof Field ? "" : arguments);
    }

    private List<String> arguments(Object[] args, Type[] types) {
        List<String> literals = new ArrayList<>();
        for (int i = 0; i < args.length; i++) {
            if (args[i] == null) {
                literals.add("(" + nameOf(Types.raw(types[i])) + ") null"); // the cast chooses among overloads
            } else {
                literals.add(of(args[i], types[i]));
            }
        }
        return literals;
    }

    /** Returns a class's name, without its package unless the test would have to import it. */
    private String nameOf(Class<?> type) {
        String name = type.getCanonicalName();
        if (name == null || Modifier.isPrivate(type.getModifiers())) {
            return UNWRITABLE;
        }
        boolean isElsewhere = Types.isOwn(type) ? !type.getPackageName().equals(home) : !isImported(type);
        String prefix = type.getPackageName() + ".";
        return isElsewhere || !name.startsWith(prefix) ? name : name.substring(prefix.length());
    }

    /** Reports whether one of the platform's classes is known to every file. */
    private static boolean isImported(Class<?> type) {
        return type.getPackageName().equals("java.lang") || COMMON.contains(type.getSimpleName().replace("[]", ""));
    }

    /** Returns an expression of a declared type. That is Object for a result, which only has to be equal. */
    String of(Object value, Type declared) {
        if (value == null) {
            return "null";
        }
        String made = declared == Object.class ? null : expressions.remove(value);
        if (made != null && !Types.isRecord(value.getClass())) {
            return made;
        }
        if (Names.typeOf(value.getClass()) != null) {
            String factory = Names.factoryOf(value);
            return factory == null ? UNWRITABLE : factory + "(" + quote(Names.textOf(value), '"') + ")";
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
            case "Duration":
                return type + ".parse(\"" + value + "\")";
            case "UUID":
                return "java.util.UUID.fromString(\"" + value + "\")";
            case "URI":
                return "java.net.URI.create(" + quote(value.toString(), '"') + ")";
            default:
                return UNWRITABLE;
        }
    }

    private String array(Object array) {
        List<String> items = new ArrayList<>();
        for (int i = 0; i < Array.getLength(array); i++) {
            items.add(of(Array.get(array, i), array.getClass().getComponentType()));
        }
        return "new " + nameOf(array.getClass()) + " {" + String.join(", ", items) + "}";
    }

    private String map(Map<?, ?> map, Type declared) {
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

    private String collection(Collection<?> collection, Type declared) {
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

    private String newRecord(Object value) {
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
