package vouchdriver;

import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;

/**
 * Spells an object that is plain data, and no record, as its {@link Recipe} makes it.
 *
 * <p>One that is filled after it has been made is spelled with an initializer: <code>new Cookie() {{ name = "a";
 * setPath("/"); }}</code>. The host turns that into a variable and a statement for each part.
 */
final class ObjectLiterals {
    private ObjectLiterals() {}

    /** Returns the expression that makes an object, and then runs statements on it. */
    static String filled(String creation, List<String> statements) {
        return statements.isEmpty() ? creation : creation + " {{ " + String.join("; ", statements) + "; }}";
    }

    /** Reports whether the objects of a class are made without arguments, and have fields that callers then set. */
    static boolean isBean(Class<?> type) {
        Recipe recipe = Types.isConcrete(type) ? Recipe.of(type) : null;
        return recipe != null && recipe.isBean() && !recipe.names.isEmpty();
    }

    /**
     * Returns an expression for an object, if its recipe makes one with the same fields.
     *
     * @param name the name of its class
     * @param isExpected says that it is a result, for which a test states the fields that have their defaults too
     * @param spell gives the expression for a value of a declared type
     */
    static String of(Object object, String name, boolean isExpected, BiFunction<Object, Type, String> spell) {
        Class<?> type = object.getClass();
        Recipe recipe = Types.isConcrete(type) && type.getTypeParameters().length == 0 ? Recipe.of(type) : null;
        if (recipe == null || isExpected && recipe.names.isEmpty()) {
            return Literals.UNWRITABLE;
        }
        try {
            Map<Integer, Object> values = valuesOf(object, recipe, isExpected);
            if (values == null || !hasSameFields(recipe.make(values), object)) {
                return Literals.UNWRITABLE;
            }
            List<String> parts = new ArrayList<>();
            for (int i = 0; i < recipe.names.size(); i++) {
                if (values.containsKey(i)) {
                    String text = spell.apply(values.get(i), recipe.types.get(i));
                    parts.add(recipe.isBean() ? statement(recipe.writer(i), text) : text);
                }
            }
            if (recipe.isBean()) {
                return filled("new " + name + "()", parts);
            }
            return "new " + name + "(" + String.join(", ", parts) + ")";
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            return Literals.UNWRITABLE; // the class refuses what its own fields hold
        }
    }

    /** Returns the values that a recipe needs, by the indexes of their names, or null if no field holds one. */
    private static Map<Integer, Object> valuesOf(Object object, Recipe recipe, boolean isExpected)
            throws ReflectiveOperationException {
        Object blank = recipe.isBean() ? recipe.make(Map.of()) : null;
        Map<Integer, Object> values = new HashMap<>();
        for (int i = 0; i < recipe.names.size(); i++) {
            Field field = fieldOf(object.getClass(), recipe.names.get(i));
            if (field == null && blank == null) {
                return null;
            }
            if (field == null) {
                continue; // it is a setter for other fields
            }
            Object value = Types.read(field, object);
            boolean isDefault = blank != null && Objects.deepEquals(value, Types.read(field, blank));
            if (!isDefault || isExpected && !isZero(value, field)) {
                values.put(i, value);
            }
        }
        return values;
    }

    private static Field fieldOf(Class<?> type, String name) {
        for (Field field : Types.fields(type)) {
            if (Recipe.key(field.getName()).equals(Recipe.key(name))) {
                return field;
            }
        }
        return null;
    }

    /** Reports whether a value is what a field holds that nothing has set. */
    private static boolean isZero(Object value, Field field) {
        if (!field.getType().isPrimitive()) {
            return value == null;
        }
        return value.equals(false) || value instanceof Number && ((Number) value).doubleValue() == 0;
    }

    private static boolean hasSameFields(Object a, Object b) {
        for (Field field : Types.fields(a.getClass())) {
            if (!Objects.deepEquals(Types.read(field, a), Types.read(field, b))) {
                return false;
            }
        }
        return true;
    }

    private static String statement(Member writer, String value) {
        return writer.getName() + (writer instanceof Method ? "(" + value + ")" : " = " + value);
    }
}
