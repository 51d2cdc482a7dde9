package vouchdriver;

import java.util.ArrayList;
import java.util.List;

/** A value as the host sends it: its kind, then any texts, then the values that it holds. */
final class Value {
    final String kind;
    private final List<Object> parts;

    Value(Object json) {
        parts = Json.asList(json);
        kind = (String) parts.get(0);
    }

    static Value pair(Value first, Value second) {
        return new Value(List.of("tuple", first.parts, second.parts));
    }

    boolean is(String other) {
        return kind.equals(other);
    }

    /** Returns the text of a scalar, or the type of an enum or an object. */
    String text() {
        return parts.size() > 1 && parts.get(1) instanceof String ? (String) parts.get(1) : "";
    }

    /** Returns the name of an enum's member. */
    String memberName() {
        return (String) parts.get(2);
    }

    /** Returns the items of a list, the keys and items of a map or an object in turn, or the value of an enum. */
    List<Value> items() {
        List<Value> items = new ArrayList<>();
        for (Object part : parts) {
            if (part instanceof List) {
                items.add(new Value(part));
            }
        }
        return items;
    }
}
