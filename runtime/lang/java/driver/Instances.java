package vouchdriver;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes objects of the project's classes. The host says which of their names each given field stands for. */
final class Instances {
    private Instances() {}

    /** Makes an object by a constructor that names all the given fields, or else sets them one by one. */
    static Object withFields(Class<?> raw, Map<String, Value> given) throws ReflectiveOperationException {
        for (Constructor<?> constructor : raw.getDeclaredConstructors()) {
            Object[] args = argumentsFor(constructor, given);
            if (args != null) {
                constructor.setAccessible(true);
                return constructor.newInstance(args);
            }
        }
        List<String> names = Types.fieldNames(raw);
        Object object = Types.isRecord(raw) ? null : blank(raw); // the fields of a record cannot be set
        for (Map.Entry<String, Value> entry : given.entrySet()) {
            int index = Host.matchField(entry.getKey(), raw, names);
            if (index < 0) {
                throw new Mismatch(raw.getSimpleName() + " has no field " + entry.getKey());
            }
            if (object != null) {
                Field field = Types.fields(raw).get(index);
                field.set(object, decodeField(entry.getValue(), field.getGenericType()));
            }
        }
        return object;
    }

    /** Returns null unless a constructor takes just the given fields, or for a record all of its components. */
    private static Object[] argumentsFor(Constructor<?> constructor, Map<String, Value> given)
            throws ReflectiveOperationException {
        Class<?> raw = constructor.getDeclaringClass();
        Parameter[] parameters = constructor.getParameters();
        List<String> names = new ArrayList<>();
        for (Parameter parameter : parameters) {
            names.add(parameter.getName());
        }
        Map<Integer, Value> byIndex = new HashMap<>();
        for (Map.Entry<String, Value> entry : given.entrySet()) {
            int index = Host.matchField(entry.getKey(), raw, names);
            if (index < 0) {
                return null;
            }
            byIndex.put(index, entry.getValue());
        }
        int wanted = Types.isRecord(raw) ? Types.fields(raw).size() : byIndex.size();
        if (parameters.length != wanted) {
            return null;
        }
        Object[] args = new Object[parameters.length];
        for (int i = 0; i < args.length; i++) {
            args[i] = decodeField(byIndex.getOrDefault(i, Value.NULL), parameters[i].getParameterizedType());
        }
        return args;
    }

    /** Decodes the value of a field, where null is zero if the field is primitive. */
    private static Object decodeField(Value value, Type type) throws ReflectiveOperationException {
        Class<?> raw = Types.raw(type);
        return value.is("null") && raw != Optional.class ? Decoder.zero(raw) : Decoder.decode(value, type);
    }

    /** Returns a new object, by the constructor without parameters if there is one, or else by none. */
    static Object blank(Class<?> raw) throws ReflectiveOperationException {
        try {
            Constructor<?> constructor = raw.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (NoSuchMethodException e) {
            Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            unsafe.setAccessible(true);
            return unsafe.getType().getMethod("allocateInstance", Class.class).invoke(unsafe.get(null), raw);
        }
    }
}
