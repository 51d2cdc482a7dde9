package vouchdriver;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Describes types to the host. */
final class Descriptions {
    /** How far the description of a type goes into the types that it holds, which may include itself. */
    private static final int MAX_NESTING = 6;

    /** What a type of date leaves out, by the simple name of its class. */
    private static final Map<String, String> DATE_NAMES =
        Map.of("LocalDate", "day", "LocalDateTime", "local", "Instant", "instant", "Date", "instant");

    private Descriptions() {}

    static Map<String, Object> of(Type type) {
        return describe(type, 0);
    }

    private static Map<String, Object> describe(Type declared, int nesting) {
        Type type = Types.awaited(declared);
        Class<?> raw = Types.raw(type);
        String kind = nesting > MAX_NESTING ? "null" : kindOf(raw);
        List<Object> items = new ArrayList<>();
        Map<String, Object> description = Json.object("kind", kind, "name", nameOf(raw, kind), "items", items);
        switch (kind) {
            case "enum":
                description.put("values", describeConstants(raw));
                break;
            case "object":
                addMembers(description, type, nesting);
                break;
            case "function":
                addFunction(description, type, nesting);
                break;
            case "union":
                items.add(describe(Types.argument(type, 0), nesting + 1));
                items.add(Json.object("kind", "null"));
                break;
            case "map":
            case "tuple":
                items.add(describe(Types.argument(type, 0), nesting + 1));
                items.add(describe(Types.argument(type, 1), nesting + 1));
                break;
            case "list":
            case "set":
                items.add(describe(Types.argument(type, 0), nesting + 1));
                break;
            default:
                break;
        }
        return description;
    }

    private static String nameOf(Class<?> raw, String kind) {
        if (kind.equals("date")) {
            return DATE_NAMES.getOrDefault(raw.getSimpleName(), "");
        }
        if (Names.typeOf(raw) != null) {
            return Names.typeOf(raw);
        }
        return Pipes.readerKind(raw) == null ? Project.nameOf(raw) : "reader";
    }

    private static String kindOf(Class<?> raw) {
        if (Types.scalarKind(raw) != null) {
            return Types.scalarKind(raw);
        }
        if (raw == void.class || raw == Void.class) {
            return "null";
        }
        if (raw.isEnum()) {
            return "enum";
        }
        if (Pipes.readerKind(raw) != null) {
            return Pipes.readerKind(raw);
        }
        if (Types.isSequence(raw)) {
            return Set.class.isAssignableFrom(raw) ? "set" : "list";
        }
        if (Project.isImplemented(raw)) {
            return "object";
        }
        if (Callbacks.methodOf(raw) != null) {
            return "function";
        }
        if (Types.isOwn(raw)) {
            return Project.has(raw) || Recipe.of(raw) != null ? "object" : "opaque";
        }
        return platformKindOf(raw);
    }

    private static String platformKindOf(Class<?> raw) {
        if (Types.isOptional(raw)) {
            return "union";
        }
        if (raw == Map.Entry.class) {
            return "tuple";
        }
        if (Map.class.isAssignableFrom(raw)) {
            return "map";
        }
        return Pipes.isWriter(raw) ? "writer" : "opaque";
    }

    private static void addMembers(Map<String, Object> description, Type type, int nesting) {
        Class<?> raw = Types.raw(type);
        if (!Project.isImplemented(raw) && Stubs.isDeclared(raw)) {
            description.put("stub", true);
            description.put("fields", describeMethods(type, nesting));
        } else {
            description.put("sealed", Recipe.of(raw) == null);
            description.put("fields", describeFields(type, nesting));
        }
    }

    private static List<Object> describeMethods(Type owner, int nesting) {
        List<Object> fields = new ArrayList<>();
        for (Method method : Stubs.methodsOf(Types.raw(owner)).values()) {
            // Any method may throw an unchecked exception.
            Map<String, Object> type = Json.object("kind", "function", "canFail", true);
            addSignature(type, method, owner, nesting + 1);
            fields.add(Json.object("name", method.getName(), "type", type));
        }
        return fields;
    }

    private static void addFunction(Map<String, Object> description, Type type, int nesting) {
        Class<?> raw = Types.raw(type);
        Method method = Callbacks.methodOf(raw);
        addSignature(description, method, type, nesting);
        // One of the project's own is a collaborator, which may throw an unchecked exception.
        description.put("canFail", method.getExceptionTypes().length > 0 || Types.isOwn(raw));
        if (Types.isOwn(raw)) {
            description.put("method", method.getName());
        }
    }

    private static void addSignature(Map<String, Object> description, Method method, Type type, int nesting) {
        List<Object> parameters = new ArrayList<>();
        for (Type parameter : method.getGenericParameterTypes()) {
            parameters.add(describe(Generics.resolve(parameter, type), nesting + 2));
        }
        description.put("items", parameters);
        description.put("returns", describe(Generics.resolve(method.getGenericReturnType(), type), nesting + 1));
    }

    private static List<Object> describeConstants(Class<?> raw) {
        List<Object> values = new ArrayList<>();
        for (Object constant : raw.getEnumConstants()) {
            values.add(Encoder.encodeConstant((Enum<?>) constant));
        }
        return values;
    }

    private static List<Object> describeFields(Type owner, int nesting) {
        Recipe recipe = Recipe.of(Types.raw(owner));
        List<Object> fields = new ArrayList<>();
        for (int i = 0; recipe != null && i < recipe.names.size(); i++) {
            Type declared = Generics.resolve(recipe.types.get(i), owner);
            Object type;
            if (Types.raw(declared) == Types.raw(owner)) {
                // A list or a tree has to end somewhere, and soon, since each level may double its size.
                Object node = describe(declared, nesting + 2);
                type = Json.object("kind", "union", "items", Json.list(node, Json.object("kind", "null")));
            } else {
                type = describe(declared, nesting + 1);
            }
            fields.add(Json.object("name", recipe.names.get(i), "type", type));
        }
        return fields;
    }
}
