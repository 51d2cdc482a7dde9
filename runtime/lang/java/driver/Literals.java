package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Spells values as Java expressions, for the tests that go with a translation. */
final class Literals {
    /** Stands for a value that has no expression. The host drops an example that has it anywhere. */
    static final String UNWRITABLE = "\0";

    /** Some of the classes whose imports vouch adds to a test. */
    private static final Set<String> COMMON = Set.of("List", "Map", "Set", "Collection", "Optional", "BigDecimal",
        "BigInteger", "RoundingMode", "Duration", "Instant", "LocalDate", "LocalDateTime", "OffsetDateTime", "UUID");

    /** The most getters that a test calls on one result. */
    private static final int MAX_VIEWS = 8;

    /** The most entries that Map.of takes. */
    private static final int MAX_PLAIN_ENTRIES = 10;

    private static final String ESCAPED_CHARACTERS = "\n\r\t\\";
    private static final String ESCAPE_LETTERS = "nrt\\";

    /** The expression that made each kept object. It is dropped at the object's first use, which may change it. */
    private final Map<Object, String> expressions = new IdentityHashMap<>();

    /** The objects that calls have made. No copy can stand for one, since later calls may use it. */
    private final Set<Object> kept = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The values that hold the one being spelled, by which a cycle is found. */
    private final Set<Object> enclosing = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Says that the value being spelled is a result, which only has to be equal, and is not given to the code. */
    private boolean isExpected;

    /** Says that the result being spelled holds an object that equals may compare by its identity. */
    private boolean holdsObject;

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
            kept.add(result);
        }
    }

    /** Returns an expression that a callee's result equals. */
    String result(Object value, Callee callee) {
        Class<?> declared = Types.raw(callee.resultType);
        boolean isHiddenArray = value != null && value.getClass().isArray() && !declared.isArray();
        return Types.isFuture(declared) || isHiddenArray || holdsArray(value) ? UNWRITABLE : expected(value);
    }

    /** Reports whether a test shows a result better by its literal than through its getters. */
    boolean isBestShownWhole(Object value, Callee callee) {
        Class<?> type = value.getClass();
        boolean isOpaque = Types.isConcrete(type) && !Types.isRecord(type) && !(value instanceof Enum)
            && !ObjectLiterals.isBean(type);
        return !isOpaque && !result(value, callee).contains(UNWRITABLE);
    }

    /** Returns what a test compares a value with. Objects are compared by fieldsOf, a helper of the tests. */
    private String expected(Object value) {
        isExpected = true;
        holdsObject = false;
        try {
            String text = of(value, Object.class);
            return holdsObject && !text.contains(UNWRITABLE) ? "fieldsOf(" + text + ")" : text;
        } finally {
            isExpected = false;
        }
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
            String text = after.get(i).equals(before.get(i)) || holdsArray(args[i]) ? "" : expected(args[i]);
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

    /** Returns an expression of a declared type. */
    private String of(Object value, Type declared) {
        if (value == null) {
            return "null";
        }
        if (!enclosing.add(value)) {
            return UNWRITABLE;
        }
        try {
            return spell(value, declared);
        } finally {
            enclosing.remove(value);
        }
    }

    private String spell(Object value, Type declared) {
        String made = isExpected || declared == Object.class ? null : expressions.remove(value);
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
        if (Types.isRecord(value.getClass())) {
            return newRecord(value);
        }
        if (!isExpected && kept.contains(value) || !isVisible(value.getClass())) {
            return UNWRITABLE;
        }
        holdsObject = true;
        return ObjectLiterals.of(value, nameOf(value.getClass()), isExpected, this::of);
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
                return "UUID.fromString(\"" + value + "\")";
            case "ZonedDateTime":
                return "java.time.ZonedDateTime.parse(\"" + value + "\")";
            case "Date":
                return "java.util.Date.from(Instant.parse(\"" + ((Date) value).toInstant() + "\"))";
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
        Type keyType = Generics.bound(Types.argument(declared, 0));
        Type itemType = Generics.bound(Types.argument(declared, 1));
        List<String> pairs = new ArrayList<>();
        boolean hasNull = false;
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            pairs.add(of(entry.getKey(), keyType) + ", " + of(entry.getValue(), itemType));
            hasNull |= entry.getKey() == null || entry.getValue() == null;
        }
        // Map.of refuses null. It has no order either, which may matter in a map that is given.
        Class<?> raw = Types.raw(declared);
        if (!hasNull && isExpected && raw.isAssignableFrom(Map.class)) {
            return immutableMap(pairs);
        }
        if (!hasNull && (isExpected || pairs.size() <= 1) && raw.isAssignableFrom(HashMap.class)) {
            return "new HashMap<>(" + immutableMap(pairs) + ")";
        }
        Class<?> type = raw.isAssignableFrom(LinkedHashMap.class) ? LinkedHashMap.class : TreeMap.class;
        if (!raw.isAssignableFrom(type)) {
            return UNWRITABLE;
        }
        pairs.replaceAll(pair -> "put(" + pair + ")");
        String arguments = "<" + typeOf(keyType) + ", " + typeOf(itemType) + ">";
        return ObjectLiterals.filled("new " + type.getSimpleName() + arguments + "()", pairs);
    }

    /** Returns the expression for a map, of which each pair is a key and a value with a comma between them. */
    private static String immutableMap(List<String> pairs) {
        if (pairs.size() <= MAX_PLAIN_ENTRIES) {
            return "Map.of(" + String.join(", ", pairs) + ")";
        }
        return "Map.ofEntries(Map.entry(" + String.join("), Map.entry(", pairs) + "))";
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
        Class<?> plain = collection instanceof Set ? Set.class : List.class;
        if (!isExpected || !Types.raw(declared).isAssignableFrom(plain)) {
            // A class such as that of List.of cannot be made with new.
            boolean canBeMade = collection.getClass().getEnclosingClass() == null;
            return canBeMade ? "new " + collection.getClass().getSimpleName() + "<>(" + list + ")" : UNWRITABLE;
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
