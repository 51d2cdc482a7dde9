package vouchdriver;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.HashMap;
import java.util.Map;

/** Fills in type variables, so that {@code apply} of a {@code UnaryOperator<String>} is known to take a String. */
final class Generics {
    private final Map<Type, Type> bindings = new HashMap<>();

    private Generics() {}

    /** Returns a type in the signature of a member as it is in a context, which has or inherits that member. */
    static Type resolve(Type type, Type context) {
        if (type instanceof Class) {
            return type;
        }
        Generics generics = new Generics();
        generics.bind(bound(context));
        return generics.substitute(type);
    }

    /** Returns the type that stands for a wildcard or a variable, and any other type as it is. */
    static Type bound(Type type) {
        if (type instanceof WildcardType) {
            WildcardType wildcard = (WildcardType) type;
            Type[] lower = wildcard.getLowerBounds();
            return bound(lower.length > 0 ? lower[0] : wildcard.getUpperBounds()[0]);
        }
        return type instanceof TypeVariable ? bound(((TypeVariable<?>) type).getBounds()[0]) : type;
    }

    private void bind(Type context) {
        Class<?> raw = Types.raw(context);
        if (context instanceof ParameterizedType) {
            Type[] arguments = ((ParameterizedType) substitute(context)).getActualTypeArguments();
            for (int i = 0; i < arguments.length; i++) {
                // "?" says less than the variable's own bound.
                if (arguments[i] != Object.class) {
                    bindings.put(raw.getTypeParameters()[i], arguments[i]);
                }
            }
        }
        if (raw.getGenericSuperclass() != null) {
            bind(raw.getGenericSuperclass());
        }
        for (Type parent : raw.getGenericInterfaces()) {
            bind(parent);
        }
    }

    private Type substitute(Type type) {
        if (type instanceof WildcardType) {
            WildcardType wildcard = (WildcardType) type;
            Type[] lower = wildcard.getLowerBounds();
            return substitute(lower.length > 0 ? lower[0] : wildcard.getUpperBounds()[0]);
        }
        if (type instanceof GenericArrayType) {
            return new ArrayOf(substitute(((GenericArrayType) type).getGenericComponentType()));
        }
        if (type instanceof ParameterizedType) {
            Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] = substitute(arguments[i]);
            }
            return new Applied(Types.raw(type), arguments);
        }
        return bindings.getOrDefault(type, type);
    }

    /** An array of a resolved type. */
    private static final class ArrayOf implements GenericArrayType {
        private final Type element;

        ArrayOf(Type element) {
            this.element = element;
        }

        @Override
        public Type getGenericComponentType() {
            return element;
        }
    }

    /** A generic class with resolved arguments. */
    private static final class Applied implements ParameterizedType {
        private final Class<?> raw;
        private final Type[] arguments;

        Applied(Class<?> raw, Type[] arguments) {
            this.raw = raw;
            this.arguments = arguments;
        }

        @Override
        public Type[] getActualTypeArguments() {
            return arguments.clone();
        }

        @Override
        public Type getRawType() {
            return raw;
        }

        @Override
        public Type getOwnerType() {
            return raw.getDeclaringClass();
        }
    }
}
