package vouchdriver;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * How the users of a class make an object of it from named values.
 *
 * <p>A record, or a class that lets callers read back all that its constructor takes, is given them as arguments.
 * A bean is made without any, and then filled through its setters and fields. Any other class is sealed.
 */
final class Recipe {
    /** The methods that a class which is no more than data may still have. */
    private static final Set<String> OF_DATA = Set.of("toString", "equals", "compareTo", "main");

    private static final Map<Class<?>, Recipe> RECIPES = new HashMap<>();

    final List<String> names = new ArrayList<>();
    final List<Type> types = new ArrayList<>();
    private final Constructor<?> constructor;

    /** The setter or field for each name. It is empty if the constructor takes the values. */
    private final List<Member> writers = new ArrayList<>();

    private Recipe(Constructor<?> constructor) {
        this.constructor = constructor;
        for (Parameter parameter : constructor.getParameters()) {
            names.add(parameter.getName());
            types.add(parameter.getParameterizedType());
        }
    }

    /** Returns null for a class that is sealed. */
    static synchronized Recipe of(Class<?> type) {
        if (!RECIPES.containsKey(type)) {
            RECIPES.put(type, Types.isRecord(type) ? ofRecord(type) : ofClass(type));
        }
        return RECIPES.get(type);
    }

    private static Recipe ofRecord(Class<?> type) {
        List<Class<?>> components = new ArrayList<>();
        for (Field field : Types.fields(type)) {
            components.add(field.getType());
        }
        for (Constructor<?> constructor : Members.constructors(type)) {
            if (Arrays.asList(constructor.getParameterTypes()).equals(components)) {
                return new Recipe(constructor);
            }
        }
        return null;
    }

    /** Prefers a way that sets all of the class's fields. */
    private static Recipe ofClass(Class<?> type) {
        List<Recipe> candidates = new ArrayList<>();
        Recipe bean = ofBean(type);
        if (bean != null) {
            candidates.add(bean);
        }
        List<Constructor<?>> constructors = Members.usableConstructors(type);
        for (Constructor<?> constructor : constructors) {
            if (takesProperties(constructor)) {
                candidates.add(new Recipe(constructor));
            }
        }
        for (Recipe candidate : candidates) {
            if (candidate.setsAllFields(type)) {
                return candidate;
            }
        }
        boolean hasOneWay = bean != null || constructors.size() == 1;
        return hasOneWay && !candidates.isEmpty() ? candidates.get(0) : null;
    }

    private static Recipe ofBean(Class<?> type) {
        Constructor<?> constructor = Members.defaultConstructor(type);
        if (constructor == null) {
            return null;
        }
        Recipe bean = new Recipe(constructor);
        Map<String, Method> setters = setters(type);
        for (Field field : Types.fields(type)) {
            Method setter = setters.remove(key(field.getName()));
            if (setter != null) {
                bean.addSetter(setter);
            } else if (isWritable(field, type)) {
                bean.add(field.getName(), field.getGenericType(), field);
            }
        }
        for (Method setter : setters.values()) {
            bean.addSetter(setter);
        }
        return bean.names.isEmpty() && !Types.isStateless(type) ? null : bean;
    }

    /** Returns a class's setters by their keys. Of overloads, it takes the one whose type is the field's. */
    private static Map<String, Method> setters(Class<?> type) {
        Map<String, Class<?>> fieldTypes = new HashMap<>();
        for (Field field : Types.fields(type)) {
            fieldTypes.put(key(field.getName()), field.getType());
        }
        Map<String, Method> setters = new LinkedHashMap<>();
        for (Method method : Members.methods(type)) {
            if (!isSetter(method) || !isVisible(method, type)) {
                continue;
            }
            String key = key(propertyOf(method));
            if (!setters.containsKey(key) || method.getParameterTypes()[0] == fieldTypes.get(key)) {
                setters.put(key, method);
            }
        }
        return setters;
    }

    private static boolean isSetter(Method method) {
        String name = method.getName();
        int prefix = "set".length();
        boolean isNamedSo = name.length() > prefix && name.startsWith("set")
            && Character.isUpperCase(name.charAt(prefix));
        return isNamedSo && method.getParameterCount() == 1 && !Members.isStatic(method);
    }

    private static String propertyOf(Method setter) {
        String name = setter.getName().substring("set".length());
        return Character.toLowerCase(name.charAt(0)) + name.substring(1);
    }

    private void addSetter(Method setter) {
        setter.setAccessible(true);
        add(propertyOf(setter), setter.getGenericParameterTypes()[0], setter);
    }

    private void add(String name, Type type, Member writer) {
        names.add(name);
        types.add(type);
        writers.add(writer);
    }

    /** Returns what the names of a field, its parameter and its accessors have in common. */
    static String key(String name) {
        return name.replace("_", "").toLowerCase(Locale.ROOT);
    }

    static boolean isWritable(Field field, Class<?> type) {
        return !Members.isFinal(field) && isVisible(field, type);
    }

    /** Reports whether a member is public, or else open to its package in a class that does not set the two apart. */
    private static boolean isVisible(Member member, Class<?> type) {
        if (Members.isPublic(member)) {
            return true;
        }
        if (Members.isPrivate(member) || Members.isUsedFromOutside(type)) {
            return false;
        }
        if (!Modifier.isPublic(type.getModifiers())) {
            return true;
        }
        for (Method method : Members.methods(type)) {
            if (Members.isPublic(method) && !Members.isStatic(method) && !OF_DATA.contains(method.getName())) {
                return false;
            }
        }
        return true;
    }

    /** Reports whether a constructor has parameters, each of which callers can read from the object. */
    private static boolean takesProperties(Constructor<?> constructor) {
        Class<?> type = constructor.getDeclaringClass();
        Set<String> readable = new HashSet<>();
        for (Field field : Types.fields(type)) {
            if (isVisible(field, type)) {
                readable.add(key(field.getName()));
            }
        }
        for (Method method : Members.methods(type)) {
            if (method.getParameterCount() == 0 && !Members.isStatic(method) && isVisible(method, type)) {
                readable.add(key(method.getName()));
            }
        }
        for (Parameter parameter : constructor.getParameters()) {
            String key = key(parameter.getName());
            if (!readable.contains(key) && !readable.contains("get" + key) && !readable.contains("is" + key)) {
                return false;
            }
        }
        return constructor.getParameterCount() > 0;
    }

    private boolean setsAllFields(Class<?> type) {
        Set<String> unset = new HashSet<>();
        for (Field field : Types.fields(type)) {
            unset.add(key(field.getName()));
        }
        for (String name : names) {
            unset.remove(key(name));
        }
        return unset.isEmpty();
    }

    /** Reports whether the object is filled after it has been made, so that any value may be left out. */
    boolean isBean() {
        return constructor.getParameterCount() == 0;
    }

    /** Returns the setter or the field of a bean for one of its names. */
    Member writer(int index) {
        return writers.get(index);
    }

    /** Makes an object of values, which are by the indexes of their names. */
    Object make(Map<Integer, Object> values) throws ReflectiveOperationException {
        Object[] args = new Object[constructor.getParameterCount()];
        for (int i = 0; i < args.length; i++) {
            args[i] = values.get(i);
        }
        Object object = constructor.newInstance(args);
        for (int i = 0; i < writers.size(); i++) {
            if (!values.containsKey(i)) {
                continue;
            }
            if (writers.get(i) instanceof Field) {
                ((Field) writers.get(i)).set(object, values.get(i));
            } else {
                ((Method) writers.get(i)).invoke(object, values.get(i));
            }
        }
        return object;
    }
}
